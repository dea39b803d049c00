"""Bare arrays in files, checked against the file's size and mapped afresh for each read."""

import gzip
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from functools import cache
from math import prod
from pathlib import Path
from threading import Lock
from typing import IO, Literal, TypeVar

import numpy as np

from subspectra.errors import InputError

Loaded = TypeVar("Loaded")
MAX_DEFLATE_RATIO = 1032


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
    order: Literal["C", "F"] = "C",
    gzipped: bool = False,
) -> Callable[[], np.ndarray]:
    """A function that maps the array. A map that lived on would keep every page it has read."""
    needed = offset + prod(shape) * dtype.itemsize
    if not gzipped:
        check_size(path, needed)
        return lambda: np.asarray(np.memmap(path, dtype, "r", offset, shape, order))
    if needed > path.stat().st_size * MAX_DEFLATE_RATIO:
        check_size(path, needed)
    inflated, lock = once(lambda: _inflate(path, needed)), Lock()
    if _stated_length(path) != needed % 2**32:
        inflated()  # truncated, or in several members: only inflating tells which

    def mapped() -> np.ndarray:
        with lock:  # mapping moves the shared file's position
            return np.asarray(np.memmap(inflated(), dtype, "r", offset, shape, order))

    return mapped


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
