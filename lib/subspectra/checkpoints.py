"""Where training leaves its checkpoints. Only cached stages have such a place."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from pathlib import Path

_paths: ContextVar[Iterator[Path] | None] = ContextVar("checkpoints", default=None)


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    """The folder outlives work that is killed or fails, and goes when the work is done."""
    token = _paths.set(folder / f"{number}.pt" for number in count())
    try:
        yield
    finally:
        _paths.reset(token)
    shutil.rmtree(folder, ignore_errors=True)


def next_path() -> Path | None:
    """A stage trains its phases in the same order each time, so each finds its own file."""
    paths = _paths.get()
    return next(paths) if paths else None
