"""The CSV in which the analyst merges, splits, names and recolours clusters.

Its name holds the id of the clustering that it was made for, so that it can neither be applied
to another nor be replaced by another's.
"""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from subspectra.errors import InputError, SettingsError
from subspectra.files import write_text
from subspectra.strict import Strict, checked

COLUMNS = ("cluster", "name", "colour", "merge_into", "split_into")
BLANK = re.compile(rb"(\xef\xbb\xbf)?" + ",".join(COLUMNS).encode() + rb"\r?\n(\d+,,,,\r?\n)*")


def _as_cluster(value: Any) -> str:
    if not re.fullmatch(r"[1-9]\d*[a-z]?", text := str(value).lower().removesuffix(".0")):
        raise ValueError(f"{value!r} is no cluster. Write a number, or 3b for a part of cluster 3")
    return text


def _as_colour(value: Any) -> str:
    from PIL.ImageColor import getrgb

    try:
        return "#" + bytes(getrgb(str(value))[:3]).hex()
    except ValueError:
        raise ValueError(f"{value!r} is no colour. Write #rrggbb, or a name such as teal") from None


def _as_one_line(value: Any) -> str:
    """Control characters cannot go into the XML from which GDAL reads class names."""
    return " ".join(re.sub(r"[\x00-\x1f]", " ", str(value)).split())


ClusterName = Annotated[str, BeforeValidator(_as_cluster)]


class Edit(Strict):
    cluster: ClusterName
    name: Annotated[str, BeforeValidator(_as_one_line)] | None = None
    colour: Annotated[str, BeforeValidator(_as_colour)] | None = None
    merge_into: ClusterName | None = None
    split_into: Annotated[int, Field(ge=2, le=26)] | None = None


def path_for(folder: Path, clustering: str) -> Path:
    return folder / f"edits-{clustering}.csv"


def write_blank(folder: Path, clustering: str, n_clusters: int) -> None:
    """Offer a file to fill in, and remove the blank ones of other clusterings."""
    own = path_for(folder, clustering)
    for path in folder.glob("edits-*.csv"):
        if path != own and BLANK.fullmatch(path.read_bytes()):
            path.unlink()
    if not own.exists():
        lines = [",".join(COLUMNS), *(f"{number},,,," for number in range(1, n_clusters + 1))]
        # The byte order mark makes Excel save accented names as UTF-8.
        write_text(own, "\ufeff" + "\n".join(lines) + "\n")


def edits_in(folder: Path, encoding: str) -> dict[str, list[dict[str, Any]]]:
    """The edits in a folder of results, by the id of their clustering."""
    found = {
        path.stem.removeprefix("edits-"): read_edits(path, encoding)
        for path in sorted(folder.glob("edits-*.csv"))
        if not BLANK.fullmatch(path.read_bytes())
    }
    return {clustering: edits for clustering, edits in found.items() if edits}


def read_edits(path: Path, encoding: str = "utf-8-sig") -> list[dict[str, Any]]:
    from subspectra.readers.cells import read_cells
    from subspectra.readers.options import Table
    from subspectra.readers.sources import Source, reading

    with reading(path):
        rows = read_cells(Source(path), Table(encoding=encoding)).rows
    header: list[str] = []
    edits = []
    for line, row in rows.items():
        if not header:
            names = [cell.lower().replace(" ", "_").replace("color", "colour") for cell in row]
            header = names if "cluster" in names and set(names) & set(COLUMNS[1:]) else []
            continue
        if any(row[len(header) :]):
            raise InputError(f"{path}, line {line} has too many cells. Put quotes around the name.")
        # A column of remarks is ignored, but one that is nearly named like ours is a slip.
        cells = zip(header, row, strict=False)
        filled = {name: cell for name, cell in cells if cell and get_close_matches(name, COLUMNS)}
        if set(filled) - {"cluster"}:
            try:
                edits.append(checked(Edit, filled).model_dump())
            except SettingsError as error:
                raise InputError(f"{path}, line {line}: {error}") from None
    if not header:
        raise InputError(f"{path} has lost its header. Restore it: {','.join(COLUMNS)}")
    return edits
