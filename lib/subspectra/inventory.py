"""A cached store's list of its own files.

Scratch storage is purged file by file, and Zarr would read the absent chunks as zeros.
"""

import json
from pathlib import Path

NAME = "inventory.json"


def take(store: Path) -> None:
    files = (path for path in store.rglob("*") if path.is_file())
    sizes = {path.relative_to(store).as_posix(): path.stat().st_size for path in files}
    (store / NAME).write_text(json.dumps(sizes), encoding="utf-8")


def is_whole(store: Path) -> bool:
    try:
        sizes = json.loads((store / NAME).read_bytes())
        return all((store / name).stat().st_size == size for name, size in sizes.items())
    except (FileNotFoundError, ValueError):
        return False
