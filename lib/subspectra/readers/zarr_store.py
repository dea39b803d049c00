"""Zarr arrays and groups, of format 2 or 3."""

import base64
import struct

import numpy as np
import zarr

from subspectra.readers.sources import Source
from subspectra.readers.variables import Container, Variable


def open_zarr(source: Source) -> Container:
    root = zarr.open(source.path, mode="r")
    members = [(source.stem, root)] if isinstance(root, zarr.Array) else root.members(None)
    arrays = {name: node for name, node in members if isinstance(node, zarr.Array)}
    variables = [_variable(name, arrays[name]) for name in sorted(arrays)]
    return Container(source, variables, root.attrs.asdict())


def _variable(name: str, array: zarr.Array) -> Variable:
    _refuse_pickles(array)
    attributes: dict = array.attrs.asdict()
    dimensions = attributes.get("_ARRAY_DIMENSIONS") or getattr(
        array.metadata, "dimension_names", ()
    )
    # xarray keeps the no-data value in format 2's fill value, and packs format 3's as base64.
    if "_ARRAY_DIMENSIONS" in attributes and array.fill_value is not None:
        attributes.setdefault("_FillValue", array.fill_value)
    if isinstance(packed := attributes.get("_FillValue"), str) and packed.endswith("="):
        attributes["_FillValue"] = struct.unpack("<d", base64.b64decode(packed))[0]
    return Variable(
        name,
        array.shape,
        lambda index: np.asarray(array[index]),
        array.dtype.kind in "biufc",
        attributes,
        tuple(dimension or "" for dimension in dimensions or ()),
        array.chunks,
        array.dtype,
    )


def _refuse_pickles(array: zarr.Array) -> None:
    """Format 2 lets a store name any codec, and numcodecs has one that unpickles."""
    if any(getattr(c, "codec_id", "") == "pickle" for c in (*array.filters, *array.compressors)):
        raise ValueError(f"{array.name} is pickled, which is not safe to load")
