"""A sample sheet: a row for each dataset, and a column for each setting."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from subspectra.batch import Row
from subspectra.errors import InputError, SettingsError
from subspectra.overrides import is_path_key, parse_yaml
from subspectra.readers.cells import read_cells
from subspectra.readers.numerals import MISSING, decimal_mark, is_numeral, number
from subspectra.readers.options import Table
from subspectra.readers.sources import Source, check_start, reading
from subspectra.settings import DatasetSettings, MethodSettings
from subspectra.strict import suggestion

KEYS = ["name", *DatasetSettings.model_fields, *MethodSettings.model_fields]
REMARKS = ("comment", "comments", "description", "note", "notes", "remark", "remarks")
ALIASES = {"dataset": "name", "sample": "name", "file": "data", "path": "data", "k": "n_clusters"}


def read_sheet(sheet: str, ignored: Collection[str], encoding: str) -> list[Row]:
    path, _, tab = sheet.partition("::")
    source = Source(Path(path), tab or None)
    if not source.path.is_file():
        raise InputError(f"The sample sheet {path} does not exist. Check the path.")
    try:
        with reading(source):
            check_start(source.path)
            cells = read_cells(source, Table(encoding=encoding))
    except InputError as error:
        raise InputError(str(error).replace("table.encoding", "batch.encoding")) from None
    top = next((line for line, row in cells.rows.items() if _is_header(row)), None)
    if top is None:
        raise InputError(f"{source} has no column called data. Name the column of files so.")
    keys = _keys(source, cells.rows[top], ignored)
    body = {line: row for line, row in cells.rows.items() if line > top and not _is_remark(row)}
    if not body:
        raise InputError(f"{source} has no rows below its header. Add a row for each dataset.")
    filled = {line: _filled(f"{source}, row {line}", keys, row) for line, row in body.items()}
    values = ((n, [c for key, c in row.items() if not _is_text(key)]) for n, row in filled.items())
    try:
        decimal = decimal_mark(values, cells.delimiter, source)
    except InputError as error:
        doubt = str(error).partition(" Set `")[0]
        raise InputError(f"{doubt} Add a 0 to a fraction, or remove the separator.") from None
    return [_row(f"{source}, row {line}", row, decimal) for line, row in filled.items()]


def _key(title: str) -> str:
    head, dot, rest = re.sub(r"[\s-]+", "_", title.strip("# ")).partition(".")
    head = ALIASES.get(head.lower(), head.lower())
    return head + dot + (rest if head == "views" else rest.lower())


def _is_header(row: Sequence[str]) -> bool:
    return any(_key(title).partition(".")[0] in {"data", "views"} for title in row)


def _is_remark(row: Sequence[str]) -> bool:
    return row[0] == "#" or row[0].startswith("# ")


def _keys(source: Source, titles: Sequence[str], ignored: Collection[str]) -> list[str | None]:
    """None for a column to pass over, such as the row numbers that pandas and R write first."""
    skipped = {"unnamed:_0", *REMARKS, *map(_key, ignored)}
    keys = [None if key in skipped else key for key in map(_key, titles)]
    keys[0] = keys[0] or None
    for title, key in zip(titles, keys, strict=True):
        if key and (head := key.partition(".")[0]) not in KEYS:
            hint = suggestion(head, KEYS)
            raise SettingsError(
                f"{source} has the column {title!r}, which is no setting. "
                + f"{hint} " * hint.endswith("?")
                + "Rename it, or list it in batch.ignore_columns."
            )
        if key and keys.count(key) > 1:
            raise SettingsError(
                f"{source} has several columns for {key}. Keep one, and list the others in "
                "batch.ignore_columns."
            )
    return keys


def _filled(place: str, keys: Sequence[str | None], row: Sequence[str]) -> dict[str, str]:
    if any(row[len(keys) :]) or any(key == "" and c for key, c in zip(keys, row, strict=False)):
        raise InputError(
            f"{place} has a cell in a column without a title. Name the column, or put quotes "
            "around a value that holds a comma."
        )
    return {k: cell for k, cell in zip(keys, row, strict=False) if k and not _is_blank(k, cell)}


def _is_blank(key: str, cell: str) -> bool:
    """`none` is a value of some settings, and a site may well be called NA."""
    if key == "name" or (cell.lower() == "none" and not is_path_key(key)):
        return not cell
    return cell.lower() in MISSING


def _is_text(key: str) -> bool:
    return key == "name" or is_path_key(key)


def _row(place: str, cells: dict[str, str], decimal: str) -> Row:
    name = " ".join(cells.pop("name", "").split())
    return Row(place, name, {key: _value(place, key, cell, decimal) for key, cell in cells.items()})


def _value(place: str, key: str, cell: str, decimal: str) -> Any:
    if is_path_key(key):
        cell = cell.replace("\\", "/")  # as Windows copies a path
        if not (cell.startswith("[") and cell.endswith("]")):
            return cell
    elif cell.lower() in {"none", "auto", "truth"}:
        return cell.lower()
    elif is_numeral(cell) and not cell.isalpha() and (value := number(cell, decimal)) is not None:
        return int(value) if value.is_integer() else value
    return parse_yaml(cell, f"{place}, column {key}")
