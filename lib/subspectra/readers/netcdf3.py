"""Classic NetCDF files. NetCDF-4 is HDF5."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import netcdf_file

from subspectra.readers.sources import Source
from subspectra.readers.variables import Container, Variable


def open_netcdf3(source: Source) -> Container:
    with netcdf_file(source.path) as file:
        return Container(source, [_variable(source.path, file, name) for name in file.variables])


def _variable(path: Path, file: netcdf_file, name: str) -> Variable:
    def part(index: Any) -> np.ndarray:
        with netcdf_file(path) as reopened:
            values = np.array(reopened.variables[name].data[index])  # the map closes with the file
        return values.view(dtype)

    stored = file.variables[name]
    attributes, dtype = dict(stored._attributes), stored.data.dtype  # SciPy has no public list
    if attributes.get("_Unsigned") == b"true":  # the format itself has only signed integers
        if "_FillValue" in attributes:
            attributes["_FillValue"] = int(attributes["_FillValue"]) % 256**dtype.itemsize
        dtype = np.dtype(dtype.str.replace("i", "u"))
    is_numeric = dtype.kind in "iuf"
    return Variable(
        name, stored.shape, part, is_numeric, attributes, stored.dimensions, dtype=dtype
    )
