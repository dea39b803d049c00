"""A table of pairs of samples."""

from contextlib import suppress

import numpy as np

from subspectra.dataset import Dataset
from subspectra.errors import InputError
from subspectra.readers.cells import read_cells
from subspectra.readers.options import Table
from subspectra.readers.sources import expand, reading


def read_pairs(sources: str, data: Dataset, encoding: str) -> np.ndarray:
    """Pairs × 2 sample numbers. Cells are the samples' ids or, without ids, numbers from 0."""
    by_id = {name: number for number, name in enumerate(data.sample_ids or ())}

    def number_of(cell: str) -> int | None:
        if by_id:
            return by_id.get(cell)
        with suppress(ValueError):
            if (number := float(cell)).is_integer() and 0 <= number < data.n_samples:
                return int(number)
        return None

    pairs: list[list[int | None]] = []
    for source in expand(sources):
        with reading(source):
            rows = read_cells(source, Table(encoding=encoding)).rows
        n_before = len(pairs)
        for line, row in rows.items():
            cells = [cell for cell in row if cell]
            pair = [number_of(cell) for cell in cells]
            is_text = not any(cell.isdecimal() for cell in cells) and set(pair) == {None}
            if is_text and len(pairs) == n_before:  # a title or a header
                continue
            if None in pair[:2] or len(pair) - pair.count(None) != 2:  # remarks may follow
                wanted = "two of the data's ids" if by_id else f"two numbers under {data.n_samples}"
                raise InputError(f"{source}, line {line} is {', '.join(cells)}. Give {wanted}.")
            pairs.append(pair[:2])
    if not pairs:
        raise InputError(f"{sources} names no pair of samples. Give two on each row.")
    return np.array(pairs)
