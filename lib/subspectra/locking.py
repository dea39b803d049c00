"""One command at a time in an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from subspectra.folders import Folders


@contextmanager
def sole_command(folders: Folders) -> Iterator[None]:
    """Unlike Snakemake's own lock, the system frees this one when its process is killed."""
    lock = FileLock(folders.work / "lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run in {folders.output} to finish.", flush=True)
        held = lock.acquire()
    with held:
        yield
