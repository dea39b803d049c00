"""An array in a container as a raster, with what the container says about it."""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from subspectra.errors import InputError
from subspectra.readers.axes import has_bands_first
from subspectra.readers.binary import once
from subspectra.readers.options import DataOptions
from subspectra.readers.raster import Raster, nodata_value, per_band, shape_text
from subspectra.readers.sources import Source
from subspectra.readers.stripes import striped
from subspectra.readers.variables import Container, Variable, text_of
from subspectra.readers.wavelengths import in_nanometres

_WAVELENGTH_NAMES = {"wavelength", "wavelengths", "wavelength_nm", "wavelengths_nm", "wl", "wvl"}
_WAVELENGTH_NAMES |= {"wave", "waves", "lambda"}
_BAND_DIMENSIONS = {"band", "bands", "channel", "channels", "spectral", *_WAVELENGTH_NAMES}
_X_DIMENSIONS = {"x", "lon", "longitude", "easting"}
_NODATA_ATTRIBUTES = ("_fillvalue", "data_ignore_value", "missing_value", "nodata")


def as_raster(container: Container, variable: Variable, options: DataOptions) -> Raster:
    source = container.source
    if options.shape and variable.rank < 3 and variable.shape != options.shape:
        raster = _folded(source, variable, options.shape, is_column_major(source, options))
    else:
        axes = _axes(container, variable, options.band_axis)
        raster = _windowed(source, variable, axes)
        if variable.dimensions or container.attributes or container.find("map_info"):
            from subspectra.readers.conventions import georeferenced

            raster = georeferenced(raster, container, variable, axes)
    flags = [v.load().ravel() for v in container.find("good_wavelengths", "bbl")]
    good = next((flag for flag in flags if len(flag) == raster.n_bands), True)
    return replace(
        raster,
        bad_bands=tuple(np.flatnonzero(np.equal(good, 0)).tolist()),
        **band_facts(container, variable, raster.n_bands),
    )


def band_facts(container: Container, variable: Variable, n_bands: int) -> dict[str, Any]:
    """Wavelengths, no-data value, scale and offset."""
    stated = {key.lower(): value for key, value in variable.attributes.items()}
    fill = next((float(text_of(stated[key])) for key in _NODATA_ATTRIBUTES if key in stated), None)
    scale = stated.get("scale_factor")
    if "Scale_Factor" in variable.attributes:  # NEON divides by it, where NetCDF multiplies
        scale = 1 / np.asarray(scale, float)
    listed = [v for v in container.find(*_WAVELENGTH_NAMES) if v.is_numeric and v.size == n_bands]
    wavelengths = None
    if listed:
        unit = listed[0].attributes.get("units", listed[0].attributes.get("Units", ""))
        wavelengths = in_nanometres(listed[0].load(), text_of(unit))
    return {
        "wavelengths_nm": wavelengths,
        "nodata": nodata_value(fill, np.dtype(variable.dtype)),
        "scale": per_band(scale, n_bands, 1),
        "offset": per_band(stated.get("add_offset"), n_bands, 0),
    }


def is_on_map(variable: Variable) -> bool:
    return any(name.lower() in _X_DIMENSIONS for name in variable.dimensions)


def is_column_major(source: Source, options: DataOptions) -> bool:
    default = "columns" if source.suffix == ".mat" else "rows"
    return (options.pixel_order or default) == "columns"


def dense(values: Any) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else values.toarray()


def _axes(container: Container, variable: Variable, band_axis: int | None) -> tuple[int, ...]:
    """The stored axes that are the rows, the columns and, if there is one, the bands."""
    shape, names = variable.shape, [name.lower() for name in variable.dimensions]
    axes = list(range(len(shape)))
    while len(axes) > 3 and variable.rank <= 3:
        axes.remove(next(axis for axis in axes if shape[axis] == 1))
    if len(axes) not in (2, 3):
        raise InputError(
            f"{container.source.path} holds {variable}, which is not rows × columns × bands. "
            "Name another variable as FILE::NAME, or give the scene's `shape`."
        )
    if len(axes) == 3:
        bands = _band_axis(container, variable, axes) if band_axis is None else axes[band_axis]
        axes = [*(axis for axis in axes if axis != bands), bands]
    if names and names[axes[0]] in _X_DIMENSIONS:
        axes[:2] = axes[1], axes[0]
    return tuple(axes)


def _band_axis(container: Container, variable: Variable, axes: list[int]) -> int:
    shape, names = variable.shape, [name.lower() for name in variable.dimensions]
    named = [axis for axis in axes if names and names[axis] in _BAND_DIMENSIONS]
    if named:
        return named[0]
    if names and names[axes[-1]] in _X_DIMENSIONS:
        return axes[0]
    lengths = {v.size for v in container.find(*_WAVELENGTH_NAMES)}
    maps = {v.shape for v in container.variables}
    for axis in reversed(axes):
        if shape[axis] in lengths or tuple(shape[a] for a in axes if a != axis) in maps:
            return axis
    first, second, third = (shape[axis] for axis in axes)
    if first == 1 and second == third > 1:
        return axes[0]
    # Square scenes are common, and a side that equals the number of bands is rare.
    is_doubtful = first != second and third > 1 and third in (first, second)
    if is_doubtful or (
        _is_plain_cube(container, variable) and has_bands_first(shape, variable.part)
    ):
        raise InputError(
            f"{container.source} is {shape_text(shape)}, so its bands may not be last. Set "
            "`band_axis` to 0, 1 or 2, or `image_shape` if it is a stack of pictures."
        )
    return axes[-1]


def _is_plain_cube(container: Container, variable: Variable) -> bool:
    """MATLAB users keep bands last, and a look at such a file would load all of it."""
    return len(variable.shape) == 3 and container.source.suffix != ".mat"


def _windowed(source: Source, variable: Variable, axes: tuple[int, ...]) -> Raster:
    rows, cols, bands = [*(variable.shape[axis] for axis in axes), 1][:3]
    order = [*axes, *(axis for axis in range(len(variable.shape)) if axis not in axes)]

    def fetch(r: slice, c: slice) -> np.ndarray:
        index = [slice(None)] * len(order)
        index[axes[0]], index[axes[1]] = r, c
        part = variable.part(tuple(index))
        part = part if isinstance(part, np.ndarray) else part.toarray()[tuple(index)]
        return part.transpose(order).reshape(r.stop - r.start, c.stop - c.start, bands)

    shape = (rows, cols, bands)
    if variable.chunks and variable.dtype:
        return Raster(
            source, shape, striped(fetch, shape, variable.dtype, variable.chunks[axes[0]])
        )
    return Raster(source, shape, fetch)


def _folded(source: Source, variable: Variable, size: tuple[int, int], by_columns: bool) -> Raster:
    pixels = prod(size)
    if pixels not in variable.shape:
        raise InputError(
            f"{source.path} holds {variable}, but `shape` {list(size)} needs {pixels} pixels "
            "along one axis. Correct `shape`."
        )

    @once
    def cube() -> np.ndarray:
        matrix = dense(variable.load())
        spectra = matrix if matrix.shape[0] == pixels else matrix.T
        if by_columns:
            return spectra.reshape(*size[::-1], -1).transpose(1, 0, 2)
        return spectra.reshape(*size, -1)

    return Raster(source, (*size, variable.size // pixels), lambda r, c: cube()[r, c])
