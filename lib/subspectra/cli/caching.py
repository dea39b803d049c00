"""`subspectra cache`: what a cache holds, and pruning it."""

from collections.abc import Collection, Sequence
from itertools import groupby
from pathlib import Path

from humanfriendly import format_size

from subspectra.errors import InputError
from subspectra.folders import Folders
from subspectra.pruning import CLAIMS, Entry, cache_of, claims, entries, prune


def find_cache(given: Path | None) -> Path:
    """From a config file, an output folder or the cache itself."""
    if given and given.is_file():
        from subspectra.config import anchored, folders_of, read_config

        candidates = [folders_of(anchored(read_config(given), given.parent)).cache]
    else:
        folders = [given.absolute()] if given else [Path.cwd(), Path.cwd() / "results"]
        candidates = [c for f in folders for c in (cache_of(f) or Folders(f).cache, f)]
    for cache in candidates:
        if (cache / CLAIMS / ".lock").exists() or any(entries(cache)):
            return cache
    raise InputError(
        f"{given or Path.cwd()} has no cache. Give a config that was run, its output folder, "
        "or the cache's own folder."
    )


def describe_cache(cache: Path, also_prune: bool) -> str:
    removed = prune(cache) if also_prune else []
    projects, found = claims(cache), list(entries(cache))
    needed = set().union(*projects.values())
    lines = [f"Cache: {cache}", *(f"Used by: {output}" for output in projects), ""]
    lines.append(f"{'Stage':<12}{'Stores':>8}{'Files':>9}{'Size':>12}{'Not needed':>12}")
    for stage, group in groupby(found, lambda entry: entry.stage):
        lines.append(_line(stage, list(group), needed))
    lines.append(_line("all", found, needed))
    if also_prune:
        lines += ["", f"Removed {len(removed)} stores, of {_size(removed)}."]
    elif any(entry.key not in needed for entry in found):
        lines += ["", "--prune removes what is not needed."]
    return "\n".join(lines)


def _line(title: str, found: Sequence[Entry], needed: Collection[str]) -> str:
    spare = [entry for entry in found if entry.key not in needed]
    n_files = sum(entry.n_files for entry in found)
    return f"{title:<12}{len(found):>8}{n_files:>9}{_size(found):>12}{_size(spare):>12}"


def _size(found: Sequence[Entry]) -> str:
    return format_size(sum(entry.n_bytes for entry in found))
