"""MATLAB files up to version 7. Version 7.3 is HDF5."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import matfile_version

from subspectra.readers.binary import check_size, once
from subspectra.readers.sources import Source
from subspectra.readers.variables import Container, Variable, loaded

_HEADER_BYTES = 128


def open_matlab(source: Source) -> Container:
    if matfile_version(source.path)[0] == 1:
        _check_complete(source.path)
    variables = [v for entry in whosmat(source.path) for v in _variables(source.path, *entry)]
    return Container(source, variables)


def _check_complete(path: Path) -> None:
    """Each variable states its length, which whosmat skips without looking."""
    with path.open("rb") as file:
        order = "<" if file.read(_HEADER_BYTES).endswith(b"IM") else ">"
        while tag := file.read(8):
            check_size(path, file.seek(struct.unpack(f"{order}II", tag)[1], 1))


def _variables(path: Path, name: str, shape: tuple[int, ...], kind: str) -> Iterator[Variable]:
    array = once(lambda: loadmat(path, variable_names=[name], spmatrix=False)[name])
    if kind in ("cell", "struct", "sparse", "char"):
        yield from _members(name, array())
    elif kind.startswith(("double", "single", "int", "uint", "logical")) and name[0] != "_":
        yield Variable(name, shape, lambda index: loaded(name, array()).part(index))


def _members(name: str, array: Any) -> Iterator[Variable]:
    if array.dtype.names:
        for number, record in enumerate(array.ravel("F")):
            prefix = name if array.size == 1 else f"{name}/{number}"
            for key in array.dtype.names:
                yield from _members(f"{prefix}/{key}", record[key])
    elif array.dtype != object:
        yield loaded(name, array)
    elif all(item.dtype.kind == "U" and item.size <= 1 for item in array.flat):
        yield loaded(name, np.array(["".join(item) for item in array.ravel("F")], str))
    else:
        for number, item in enumerate(array.ravel("F")):
            yield from _members(f"{name}/{number}", item)
