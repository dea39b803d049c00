"""Where HDF5, NetCDF and Zarr scenes lie on the ground: NEON's, EMIT's and CF's conventions."""

from dataclasses import replace

import numpy as np
from affine import Affine
from rasterio.crs import CRS

from subspectra.dataset import GroundLookup
from subspectra.readers.gdal import envi_georeferencing
from subspectra.readers.raster import Raster
from subspectra.readers.variables import Container, Variable, text_of


def georeferenced(
    raster: Raster, container: Container, variable: Variable, axes: tuple[int, ...]
) -> Raster:
    dimensions = [variable.dimensions[axis] for axis in axes[:2] if variable.dimensions]
    if container.find("map_info"):
        return _neon(raster, container)
    if "geotransform" in container.attributes and container.find("glt_x"):
        return raster if "ortho_y" in dimensions else _emit(raster, container)
    return _climate_and_forecast(raster, container, variable, dimensions)


def _neon(raster: Raster, container: Container) -> Raster:
    map_info = text_of(container.find("map_info")[0].load()).strip("{} ")
    transform, crs = envi_georeferencing({"map info": map_info})
    for code in container.find("epsg code"):
        crs = CRS.from_epsg(int(float(text_of(code.load())))).to_wkt()
    return replace(raster, transform=transform, crs=crs)


def _emit(raster: Raster, container: Container) -> Raster:
    # The lookup table counts from 1, and has 0 or a fill value where no pixel lies.
    rows, cols = (
        np.nan_to_num(container.find(name)[0].load()).astype(np.int32) - 1
        for name in ("glt_y", "glt_x")
    )
    lookup = GroundLookup(
        rows=rows,
        cols=cols,
        transform=tuple(Affine.from_gdal(*container.attributes["geotransform"].tolist()))[:6],
        crs=text_of(container.attributes["spatial_ref"]),
    )
    # Cropping to the whole raster clears the cells that name no pixel of it.
    return replace(raster, ground=lookup).cropped(*(slice(0, side) for side in raster.size))


def _climate_and_forecast(
    raster: Raster, container: Container, variable: Variable, dimensions: list[str]
) -> Raster:
    mapping = container.find(text_of(variable.attributes.get("grid_mapping", "")).lower())
    stated = [v.attributes for v in mapping or container.find("spatial_ref", "crs")]
    wkts = [text_of(of[key]) for of in stated for key in ("crs_wkt", "spatial_ref") if key in of]
    crs = CRS.from_user_input(wkts[0]).to_wkt() if wkts else None
    if crs is None and dimensions and dimensions[0].lower() in ("lat", "latitude"):
        crs = CRS.from_epsg(4326).to_wkt()
    steps = [_origin_and_step(container, name) for name in dimensions]
    if crs is None or not (steps and steps[0] and steps[1]):
        return raster
    (top, height), (left, width) = steps[0], steps[1]
    return replace(raster, transform=Affine(width, 0, left, 0, height, top), crs=crs)


def _origin_and_step(container: Container, dimension: str) -> tuple[float, float] | None:
    """Coordinates are those of pixel centres, and give a transform only if evenly spaced."""
    found = [v for v in container.find(dimension.lower()) if v.is_numeric and v.size > 1]
    if not found:
        return None
    centres = found[0].load().astype(float)
    step = float(centres[-1] - centres[0]) / (len(centres) - 1)
    if not step or not np.allclose(np.diff(centres), step, rtol=0.1, atol=0):
        return None
    return float(centres[0]) - step / 2, step
