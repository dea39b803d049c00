"""`run.json`: what a folder of results holds, and how it was made."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from subspectra.errors import OutputError
from subspectra.files import write_text

NAME = "run.json"
FORMAT_VERSION = 1
OUR_NAMES = re.compile(
    r"(labels|confidence|distance)(\.tif|\.vrt|\.csv)?|(clusters|spectra|spots)\.csv|run\.json"
)


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty if the folder has none of ours."""
    try:
        found = json.loads((folder / NAME).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return found if isinstance(found, dict) and "subspectra_format" in found else {}


def write_manifest(folder: Path, facts: Mapping[str, Any], files: Sequence[Path]) -> None:
    """Also removes the files that an earlier manifest listed, and this one does not."""
    names = [file.relative_to(folder).as_posix() for file in files]
    for name in set(read_manifest(folder).get("files", [])) - set(names):
        stale = folder / name
        if stale.is_file() and stale.resolve().is_relative_to(folder.resolve()):
            stale.unlink()
    manifest = {"subspectra_format": FORMAT_VERSION, **facts, "files": names}
    write_text(folder / NAME, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")


def check_owned(folder: Path) -> None:
    """Without our manifest, files with the names of ours are the user's."""
    if folder.is_dir() and not read_manifest(folder):
        for path in folder.iterdir():
            if OUR_NAMES.fullmatch(path.name):
                raise OutputError(
                    f"{path} would be overwritten, and no {NAME} shows that Subspectra wrote it. "
                    "Move it, or choose another output folder."
                )


def withdraw(folder: Path) -> None:
    """Mark a folder as being rewritten, so that a half-written one never counts as current."""
    check_owned(folder)
    earlier = read_manifest(folder)
    write_manifest(folder, {}, [folder / name for name in earlier.get("files", [])])


def is_current(folder: Path, key: str) -> bool:
    found = read_manifest(folder)
    return found.get("key") == key and all((folder / name).exists() for name in found["files"])
