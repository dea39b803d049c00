"""Writes small files in the formats that users bring, and reads them back."""

import gzip
from pathlib import Path

import h5py
import numpy as np
import pytest
import rasterio
from affine import Affine
from scipy import sparse

from subspectra.errors import SubspectraError
from subspectra.readers.load import look, read_dataset
from subspectra.readers.options import DataOptions
from subspectra.readers.truth import read_truth

UTM = Affine(30, 0, 400_000, 0, -30, 5_800_000)
ENVI_TYPES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}


def read(data=None, **options):
    return read_dataset(DataOptions(data=data, **options))


def pixels(dataset, view=None):
    values = np.asarray((dataset.views[view] if view else dataset.first).values)
    return values.reshape(*dataset.shapes[0], -1)


def truth_names(data, truth, **options):
    """Each sample's class by name, with "" for unlabelled."""
    found = read_truth(DataOptions(data=data, truth=truth, **options))
    return np.array(["", *found.names])[found.labels].tolist()


def as_names(classes):
    return [str(value) if value else "" for value in classes.ravel()]


def refusal(data=None, **options):
    """The one line with which planning refuses these options."""
    with pytest.raises(SubspectraError) as caught:
        look(DataOptions(data=data, **options))
    assert "\n" not in str(caught.value)
    return str(caught.value)


def cut_short(name, keep=0.6):
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: int(len(content) * keep)])


def write_envi(name, cube, interleave="bsq", order=0, offset=0, gzipped=False, extra=""):
    cube, path = np.atleast_3d(cube), Path(name)
    stored = cube.transpose({"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave])
    content = b"\xff" * offset + stored.astype(cube.dtype.newbyteorder("<>"[order])).tobytes()
    path.write_bytes(gzip.compress(content) if gzipped else content)
    header = path.with_suffix(".hdr")
    header.write_text(
        "ENVI\nlines = {}\nsamples = {}\nbands = {}\n".format(*cube.shape)
        + f"data type = {ENVI_TYPES[cube.dtype.str[1:]]}\ninterleave = {interleave}\n"
        f"byte order = {order}\nheader offset = {offset}\nfile compression = {gzipped:d}\n{extra}\n"
    )
    return header


def write_tiff(name, cube, transform=UTM, crs="EPSG:32633", driver="GTiff", **profile):
    cube = np.atleast_3d(cube)
    rows, cols, bands = cube.shape
    Path(name).parent.mkdir(exist_ok=True)
    with rasterio.open(
        name, "w", driver, cols, rows, bands, crs, transform, cube.dtype, **profile
    ) as file:
        file.write(cube.transpose(2, 0, 1))
    return name


def at(row, col):
    return UTM @ Affine.translation(col, row)


def cell(*items):
    array = np.empty((1, len(items)), object)
    for place, item in enumerate(items):
        array[0, place] = item
    return array


def write_mat73(name, **variables):
    """Lists become cells."""

    def put(file, key, value):
        if isinstance(value, list):
            items = [put(file, f"#refs#/{key}{n}", item).ref for n, item in enumerate(value)]
            node = file.create_dataset(key, data=[items], dtype=h5py.ref_dtype)
        elif sparse.issparse(value):
            node, value = file.create_group(key), value.tocsc()
            node.update(
                data=value.data, ir=value.indices.astype("u8"), jc=value.indptr.astype("u8")
            )
            node.attrs["MATLAB_sparse"] = value.shape[0]
        else:
            node = file.create_dataset(key, data=value.T, chunks=True)
        node.attrs["MATLAB_class"] = np.bytes_("cell" if isinstance(value, list) else "double")
        return node

    with h5py.File(name, "w", userblock_size=512) as file:
        for key, value in variables.items():
            put(file, key, value)
    return name
