"""Bare arrays in files, checked against the file's size and mapped afresh for each read."""

import gzip
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from math import prod
from pathlib import Path
from threading import Lock
from typing import IO, Any, TypeVar

import numpy as np

from subspectra.errors import InputError

Loaded = TypeVar("Loaded")
MAX_DEFLATE_RATIO = 1032
SLAB_BYTES = 2**25


def once(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """Load on first use, and only once however many threads ask."""
    lock, cached = Lock(), cache(load)

    def loaded() -> Loaded:
        with lock:
            return cached()

    return loaded


def check_size(path: Path, needed: int, found: int | None = None) -> None:
    found = path.stat().st_size if found is None else found
    if found < needed:
        raise InputError(
            f"{path} is truncated, or its header is wrong: the header describes {needed:,} "
            f"bytes, but the file holds {found:,}. Copy the file again, or correct the header."
        )


def flat_array(
    path: Path,
    dtype: np.dtype,
    shape: tuple[int, ...],
    offset: int = 0,
    fortran: bool = False,
    gzipped: bool = False,
) -> Callable[[Any], np.ndarray]:
    """A function that reads a slice of each axis, or all of the array for `...`."""
    opener = _opener(path, offset + prod(shape) * dtype.itemsize, gzipped)
    step = -1 if fortran else 1

    def mapped() -> np.ndarray:
        with opener() as file:
            return np.asarray(np.memmap(file, dtype, "r", offset, shape[::step]))

    def part(index: Any) -> np.ndarray:
        values = mapped() if index is ... else _in_slabs(mapped, index[::step])
        return values.T if fortran else values

    return part


def _in_slabs(mapped: Callable[[], np.ndarray], index: tuple[slice, ...]) -> np.ndarray:
    """A map keeps megabytes around each place that it reads, so each slab gets a new one."""
    wanted = mapped()[index]
    height = max(SLAB_BYTES // wanted.strides[0], 1)
    if len(wanted) <= height:
        return wanted
    values = np.empty_like(wanted)
    for start in range(0, len(values), height):
        values[start : start + height] = mapped()[index][start : start + height]
    return values


def _opener(path: Path, needed: int, gzipped: bool) -> Callable[[], AbstractContextManager[Any]]:
    if not gzipped or needed > path.stat().st_size * MAX_DEFLATE_RATIO:
        check_size(path, needed)
        return lambda: path.open("rb")
    inflated, lock = once(lambda: _inflate(path, needed)), Lock()
    if _stated_length(path) != needed % 2**32:
        inflated()  # truncated, or in several members: only inflating tells which

    @contextmanager
    def shared() -> Iterator[IO[bytes]]:
        with lock:  # mapping moves the file's position
            yield inflated()

    return shared


def _stated_length(path: Path) -> int:
    with path.open("rb") as file:
        file.seek(-4, os.SEEK_END)
        return int.from_bytes(file.read(), "little")


def _inflate(path: Path, needed: int) -> IO[bytes]:
    """Gzip has no random access, so its content goes to a file that vanishes after use."""
    plain = tempfile.NamedTemporaryFile()  # noqa: SIM115
    weakref.finalize(plain, plain.file.close)
    with gzip.open(path) as packed:
        shutil.copyfileobj(packed, plain, 2**20)
    plain.flush()
    check_size(path, needed, plain.tell())
    return plain
