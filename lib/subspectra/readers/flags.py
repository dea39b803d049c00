"""Flags for each sample of a table: which views it has, and whether they belong together."""

from dataclasses import dataclass, replace

import numpy as np

from subspectra.errors import InputError
from subspectra.readers.cells import read_cells
from subspectra.readers.columns import TableColumn, find_columns
from subspectra.readers.cubes import dense
from subspectra.readers.formats import open_file
from subspectra.readers.numerals import is_numeral
from subspectra.readers.options import Sources, Table
from subspectra.readers.raster import shape_text
from subspectra.readers.sources import Source, expand, reading
from subspectra.readers.variables import Container, preferring

_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True)
class Flags:
    values: np.ndarray  # samples × columns
    names: list[str]

    def column(self, source: object) -> np.ndarray:
        if self.values.shape[1] != 1:
            raise InputError(f"{source} has {self.values.shape[1]} columns of flags. Give one.")
        return self.values[:, 0]

    def by_view(self, stored: list[str], used: list[str], source: object) -> dict[str, np.ndarray]:
        """By the columns' names if those are views', or else in order."""
        named = self.names if self.names and set(self.names) <= set(stored) else []
        for names in (named, stored, used):
            if len(names) == self.values.shape[1]:
                return dict(zip(names, self.values.T.copy(), strict=True))
        raise InputError(
            f"{source} has {self.values.shape[1]} columns of flags, but there are {len(stored)} "
            f"views: {', '.join(stored)}. Give a column for each, or name the columns so."
        )


def read_flags(
    sources: Sources, key: str, n_samples: int, ids: tuple[str, ...] | None, table: Table
) -> Flags:
    """`key` is the setting that names the file, and picks its variable where it has several."""
    source, *more = expand(sources)
    with reading(source):
        opened = open_file(source)
        if more or not (opened == "table" or isinstance(opened, Container)):
            raise InputError(f"`{key}` needs one table or array, with a row for each sample.")
        names: list[str] = []
        if isinstance(opened, Container):
            named = preferring(opened.offered(), lambda variable: variable.name.lower() == key)
            values = dense(opened.only(named, f"`{key}`").load())
        else:
            values, names = _of_table(source, n_samples, ids, table)
    return Flags(as_flags(values, n_samples, source), names)


def as_flags(values: np.ndarray, n_samples: int, source: object) -> np.ndarray:
    """Samples × columns, from an array of 0 and 1 that lies either way."""
    array = np.atleast_2d(values)
    if array.ndim != 2 or n_samples not in array.shape:
        raise InputError(
            f"{source} is {shape_text(values.shape)}, but there are {n_samples} samples. "
            "Give a row of flags for each."
        )
    if len(others := array[~np.isin(array, (0, 1))]):
        found = "an empty entry" if others[0] != others[0] else others[0]
        raise InputError(f"{source} holds {found}. Flags are 1 or true, and 0 or false.")
    return (array if len(array) == n_samples else array.T) != 0


def _of_table(
    source: Source, n_samples: int, ids: tuple[str, ...] | None, options: Table
) -> tuple[np.ndarray, list[str]]:
    cells = read_cells(source, options)
    rows = {line: [_WORDS.get(c.lower(), c) for c in row] for line, row in cells.rows.items()}
    # The number of rows tells a header such as "0,1" from flags.
    has_header = {n_samples: False, n_samples + 1: True}.get(len(rows))
    options = options.model_copy(update={"header": has_header})
    columns = find_columns(source, replace(cells, rows=rows), options).columns
    order = _order(source, columns, ids)
    if source.name and source.name != cells.sheet:
        columns = [column for column in columns if column.name.lower() == source.name.lower()]
    else:
        columns = [column for column in columns if not _is_ids(column) and not _is_remarks(column)]
    numbers = [column.values for column in columns if column.values is not None]
    if not columns or len(numbers) < len(columns):
        raise InputError(f"{source} needs columns of flags: 1 or true, and 0 or false.")
    return np.column_stack(numbers)[order], [column.name for column in columns]


def _is_ids(column: TableColumn) -> bool:
    return len(set(column.cells)) == len(column.cells) > 2


def _is_remarks(column: TableColumn) -> bool:
    return not any(map(is_numeral, column.cells))


def _order(
    source: Source, columns: list[TableColumn], ids: tuple[str, ...] | None
) -> list[int] | slice:
    """The row of each sample, where both the samples and the rows have names."""
    named = [column.cells for column in columns if _is_ids(column)]
    for cells in named if ids else ():
        rows = {name: row for row, name in enumerate(cells)}
        if rows.keys() >= set(ids or ()):
            return [rows[name] for name in ids or ()]
    if ids and any(set(cells) & set(ids) and not counts_rows(cells) for cells in named):
        raise InputError(f"{source} lacks some of the samples' ids. Give a row for each sample.")
    return slice(None)


def counts_rows(ids: tuple[str, ...]) -> bool:
    """Whether these only number a table's rows, from 0 or from 1."""
    return any(ids == tuple(map(str, range(first, len(ids) + first))) for first in (0, 1))
