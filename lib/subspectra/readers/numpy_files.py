"""NumPy's .npy and .npz files, and sparse matrices as SciPy and Matrix Market store them."""

import zipfile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from subspectra.errors import InputError
from subspectra.readers.binary import check_size, flat_array, once
from subspectra.readers.sources import Source
from subspectra.readers.variables import Container, Variable, loaded


def open_npy(source: Source) -> Container:
    with source.path.open("rb") as file:
        shape, fortran, dtype = _header(file)
        offset = file.tell()
    if dtype.hasobject:
        raise InputError(
            f"{source} holds pickled Python objects, which are not safe to load. "
            "Save it as an array of numbers, or the views as arrays in one .npz file."
        )
    stored = flat_array(source.path, dtype, shape, offset, fortran)
    chunks = shape if fortran else None  # each row is spread over the whole file
    variable = Variable(
        source.stem, shape, stored, dtype.kind in "biufc", chunks=chunks, dtype=dtype
    )
    return Container(source, [variable])


def open_npz(source: Source) -> Container:
    with zipfile.ZipFile(source.path) as archive:
        if {"format.npy", "shape.npy", "data.npy"} <= set(archive.namelist()):
            from scipy.sparse import load_npz

            return Container(source, [loaded(source.stem, load_npz(source.path))])
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        return Container(source, [_member(source, archive, name) for name in members])


def open_matrix_market(source: Source) -> Container:
    from scipy.io import mmread

    return Container(source, [loaded(source.stem, mmread(source.path, spmatrix=False))])


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    first_version = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)


def _member(source: Source, archive: zipfile.ZipFile, member: str) -> Variable:
    with archive.open(member) as file:
        shape, _, dtype = _header(file)

    @once
    def array() -> Any:
        with np.load(source.path, allow_pickle=False) as arrays:
            return arrays[member]

    name = member.removesuffix(".npy")
    variable = Variable(name, shape, lambda index: array()[index], dtype.kind in "biufc")
    if not dtype.hasobject:
        check_size(source.path, variable.size * dtype.itemsize, archive.getinfo(member).file_size)
    return variable
