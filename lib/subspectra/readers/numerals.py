"""Numbers as people write them in tables."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from subspectra.errors import InputError

MISSING = {"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "?", "-", "–", "—", "<na>"}
_WORDS = {"true": 1.0, "false": 0.0, "inf": np.inf, "+inf": np.inf, "-inf": -np.inf}
_SPACES = " '’\u00a0\u202f\u2009"
_GROUPING = {".": f",{_SPACES}", ",": f".{_SPACES}"}
_PATTERNS = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+−]?\d+)?"
    )
    for mark, groups in _GROUPING.items()
}
_TO_PYTHON = {mark: str.maketrans(f"{mark}−", ".-", groups) for mark, groups in _GROUPING.items()}


def is_numeral(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _PATTERNS.values()) or cell.lower() in _WORDS


def is_text(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_numeral(cell)


def number(cell: str, decimal: str) -> float | None:
    """NaN for a missing value, and None for text."""
    if _PATTERNS[decimal].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[decimal]))
    return np.nan if cell.lower() in MISSING else _WORDS.get(cell.lower())


def numbers(cells: Sequence[str], decimal: str) -> np.ndarray | None:
    """None if any cell is text."""
    # Python would read the label 1_2 as twelve.
    if decimal == "." and "_" not in "".join(cells):
        with suppress(ValueError):
            return np.array(cells, float)
    values = [number(cell, decimal) for cell in cells]
    return None if None in values else np.array(values, float)


def decimal_mark(rows: Iterable[tuple[int, list[str]]], delimiter: str | None, file: object) -> str:
    """The mark of the first number that can be read in one way only."""
    doubtful = None
    for line, row in rows:
        for cell in (cell for cell in row if "." in cell or "," in cell):
            marks = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
            if marks and ("," in cell or delimiter == ";"):
                doubtful = (line, cell)
    if doubtful:
        raise InputError(
            f"In {file}, row {doubtful[0]}, {doubtful[1]} may be a fraction or a thousand times "
            'as much. Set `table.decimal` to "." or ",".'
        )
    return "."
