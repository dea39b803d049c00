"""HDF5 files, which include NetCDF-4 and MATLAB 7.3."""

from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from subspectra.errors import InputError
from subspectra.readers.raster import shape_text
from subspectra.readers.sources import Source
from subspectra.readers.variables import Container, Variable, loaded, text_of

_CHUNK_CACHE_BYTES = 2**25


def open_hdf5(source: Source) -> Container:
    with h5py.File(source.path) as file:
        return Container(source, list(_members(source.path, file, "")), dict(file.attrs))


def _members(path: Path, group: h5py.Group, prefix: str) -> Iterator[Variable]:
    for key in group:
        # Links may lead in circles or out of the file; "#refs#" holds the members of cells.
        if not key.startswith("#") and isinstance(group.get(key, getlink=True), h5py.HardLink):
            yield from _variables(path, group[key], prefix + key)


def _variables(path: Path, node: Any, name: str) -> Iterator[Variable]:
    matlab_class = text_of(node.attrs.get("MATLAB_class", ""))
    if "MATLAB_sparse" in node.attrs:
        yield loaded(name, _sparse(node))
    elif isinstance(node, h5py.Group):
        yield from _members(path, node, f"{name}/")
    elif not isinstance(node, h5py.Dataset) or node.shape is None or "MATLAB_empty" in node.attrs:
        return
    elif matlab_class == "cell":
        items = [node.file[reference] for reference in node[()].ravel()]
        if all(item.attrs.get("MATLAB_class") == b"char" for item in items):
            yield loaded(name, np.array([_characters(item) for item in items]))
        else:
            for number, item in enumerate(items):
                yield from _variables(path, item, f"{name}/{number}")
    elif matlab_class != "char" and "MATLAB_object_decode" not in node.attrs:
        yield _array(path, node, name, reverse=bool(matlab_class))


def _array(path: Path, node: h5py.Dataset, name: str, reverse: bool) -> Variable:
    """MATLAB stores its axes in reverse."""
    address, shape, step = node.name, node.shape, -1 if reverse else 1
    is_text = h5py.check_string_dtype(node.dtype) is not None
    # NetCDF declares a dimension as an array that it never writes.
    is_written = node.is_virtual or bool(node.external) or node.id.get_storage_size() > 0

    def part(index: Any) -> np.ndarray:
        if not is_written and prod(shape):
            raise InputError(
                f"{path}::{name} claims {shape_text(shape)} values, but none was written. "
                "Export the file again."
            )
        with h5py.File(path, rdcc_nbytes=_CHUNK_CACHE_BYTES) as file:
            stored = file[address].asstr(errors="replace") if is_text else file[address]
            values = np.asarray(stored[index[::step] if isinstance(index, tuple) else index])
        return values.T if reverse else values

    is_scaled = "DIMENSION_LIST" in node.attrs or "DIMENSION_LABELS" in node.attrs
    dimensions = [axis[0].name if len(axis) else axis.label for axis in node.dims if is_scaled]
    return Variable(
        name,
        shape[::step],
        part,
        node.dtype.kind in "biufc" and (is_written or node.ndim > 1),
        attributes=dict(node.attrs),
        dimensions=tuple(dimension.rpartition("/")[2] for dimension in dimensions),
        chunks=node.chunks and node.chunks[::step],
        dtype=node.dtype,
    )


def _characters(node: h5py.Dataset) -> str:
    return "" if "MATLAB_empty" in node.attrs else node[()].astype("<u2").tobytes().decode("utf-16")


def _sparse(node: h5py.Group) -> Any:
    from scipy.sparse import csc_array

    starts = node["jc"][()].astype(np.int64)
    shape = (int(node.attrs["MATLAB_sparse"]), len(starts) - 1)
    if "data" not in node:
        return csc_array(shape)
    return csc_array((node["data"][()], node["ir"][()].astype(np.int64), starts), shape=shape)
