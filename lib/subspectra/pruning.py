"""Which projects need which stores, and removing the stores that none needs."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import iter_modules

from filelock import FileLock, Timeout

from subspectra import stages
from subspectra.files import PARTIAL, remove_partials, remove_tree, write_text
from subspectra.folders import Folders, beside_store
from subspectra.keys import digest

CLAIMS = "projects"
_OURS = re.compile(r"([0-9a-f]{20})\.zarr|\.([0-9a-f]{20})\.(?:zarr\.partial|checkpoints|lock)")


@dataclass(frozen=True)
class Entry:
    """All that the cache holds under one key: a store, or what its job has done so far."""

    store: Path
    paths: tuple[Path, ...]
    n_bytes: int
    n_files: int

    @property
    def key(self) -> str:
        return self.store.stem

    @property
    def stage(self) -> str:
        return self.store.parent.name


def claim(folders: Folders, keys: Collection[str]) -> None:
    """Record that this output folder's current runs need these stores, and no others."""
    output, cache = folders.output, folders.cache
    # A cache inside its output folder moves along with it.
    place = os.path.relpath(output, cache) if cache.is_relative_to(output) else str(output)
    write_text(_address(output), str(cache) if folders.elsewhere else "")
    with _claims_lock(cache):
        content = {"output": place, "keys": sorted(keys)}
        write_text(cache / CLAIMS / f"{digest(place)}.json", json.dumps(content))


def cache_of(output: Path) -> Path | None:
    """The cache that an output folder last used, if its notes tell."""
    try:
        return Path(_address(output).read_text(encoding="utf-8") or Folders(output).cache)
    except OSError:
        return None


def claims(cache: Path) -> dict[Path, set[str]]:
    """The keys that each project needs, of those that still exist and use this cache."""
    found: dict[Path, set[str]] = {}
    for path in sorted((cache / CLAIMS).glob("?" * 20 + ".json")):
        with suppress(ValueError):
            content = json.loads(path.read_bytes())
            if _uses(output := (cache / content["output"]).resolve(), cache):
                found.setdefault(output, set()).update(content["keys"])
    return found


def entries(cache: Path) -> Iterator[Entry]:
    for folder in _stage_folders(cache):
        by_key: dict[str, list[Path]] = {}
        for path in sorted(folder.iterdir()):
            if (match := _OURS.fullmatch(path.name)) and not path.is_symlink():
                by_key.setdefault(match[1] or match[2], []).append(path)
        for key, paths in by_key.items():
            sizes = [size for path in paths for size in _file_sizes(path)]
            yield Entry(folder / f"{key}.zarr", tuple(paths), sum(sizes), len(sizes))


def prune(cache: Path) -> list[Entry]:
    """Remove what no project needs and no job is writing, and return it."""
    removed = []
    candidates = list(entries(cache))
    with _claims_lock(cache):
        needed = set().union(*claims(cache).values())
        for entry in (entry for entry in candidates if entry.key not in needed):
            lock = beside_store(entry.store, "lock")
            # What is busy, or is another user's, stays.
            with suppress(Timeout, PermissionError), FileLock(lock, blocking=False):
                for folder in set(entry.paths) - {lock}:
                    remove_tree(folder)
                lock.unlink()
                removed.append(entry)
        for folder in _stage_folders(cache):
            with suppress(PermissionError):
                remove_partials(folder.glob(f"{PARTIAL}*"))
    return removed


def _address(output: Path) -> Path:
    return Folders(output).work / "cache"


def _claims_lock(cache: Path) -> FileLock:
    return FileLock(cache / CLAIMS / ".lock")


def _uses(output: Path, cache: Path) -> bool:
    try:
        output.stat()
    except PermissionError:  # another user's project is taken to be alive
        return True
    except OSError:
        return False
    return (cache_of(output) or cache).resolve() == cache.resolve()


def _stage_folders(cache: Path) -> list[Path]:
    folders = (cache / stage.name for stage in iter_modules(stages.__path__))
    return [folder for folder in folders if folder.is_dir()]


def _file_sizes(path: Path) -> Iterator[int]:
    with suppress(FileNotFoundError):  # a running job may rename it
        yield from (file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
