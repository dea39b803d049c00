"""Writing and removing files so that nobody ever reads half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

PARTIAL = ".subspectra-partial-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name to write to, which becomes `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{token_hex(4)}.{path.name}")  # nodes share process ids
    try:
        yield partial
        if path.suffix == ".tif":
            from subspectra.readback import check_geotiff

            check_geotiff(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def remove_tree(folder: Path) -> None:
    """The folder vanishes at once. Killed halfway, this leaves no remnant under its name."""
    doomed = folder.with_name(f"{PARTIAL}{token_hex(4)}")
    with suppress(FileNotFoundError):
        folder.rename(doomed)
    shutil.rmtree(doomed, ignore_errors=True)


def remove_partials(paths: Iterator[Path]) -> None:
    """Clear away what killed writers left among these paths. No writer may be at work there."""
    for path in [path for path in paths if path.name.startswith(PARTIAL)]:
        shutil.rmtree(path, ignore_errors=True)
        path.unlink(missing_ok=True)


def starts_with(path: Path, start: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start.encode())) == start.encode()


def is_taken(path: Path) -> bool:
    """A link counts even if it leads nowhere."""
    return os.path.lexists(path)
