"""Where rasters lie relative to each other, and resampling from one grid to another."""

from dataclasses import replace
from functools import cache
from math import ceil, dist, floor

import numpy as np
from affine import Affine
from rasterio.crs import CRS
from rasterio.warp import Resampling, reproject, transform

from subspectra.readers.raster import Raster, mapped

TOLERANCE = 0.01  # in pixels; headers round their coordinates
_ANY_PLANE = "EPSG:3857"  # GDAL wants a CRS even where both grids share one
_EDGE_POINTS = 21


@cache
def same_crs(one: str | None, other: str | None) -> bool:
    """A transform without a CRS is taken to be in that of the other raster."""
    if one is None or other is None or one == other:
        return True
    first, second = CRS.from_user_input(one), CRS.from_user_input(other)
    return first == second or (first.to_epsg() or one) == (second.to_epsg() or other)


def lattice_offset(raster: Raster, base: Raster) -> tuple[int, int] | None:
    """The row and column of `base` where the raster starts, if their pixels line up."""
    if not (raster.transform and base.transform and same_crs(raster.crs, base.crs)):
        return None
    onto = ~base.transform @ raster.transform
    top, left = round(onto.f), round(onto.c)
    rows, cols = raster.size
    corners = [(0, 0), (cols, 0), (0, rows)]
    lines_up = all(dist(onto @ (x, y), (x + left, y + top)) < TOLERANCE for x, y in corners)
    return (top, left) if lines_up else None


def same_grid(raster: Raster, other: Raster) -> bool:
    return raster.size == other.size and lattice_offset(raster, other) == (0, 0)


def footprint(raster: Raster, on: Raster, margin: int = 0) -> tuple[slice, slice] | None:
    """The rows and columns of `on` that the raster's outline spans, if any."""
    assert raster.transform and on.transform
    count = 2 if same_crs(raster.crs, on.crs) else _EDGE_POINTS
    rows, cols = np.meshgrid(*(np.linspace(0, side, count) for side in raster.size))
    x, y = mapped(raster.transform, cols.ravel(), rows.ravel())
    if not same_crs(raster.crs, on.crs):
        x, y = map(np.array, transform(raster.crs, on.crs, x, y))
    spans = []
    for positions, side in zip(mapped(~on.transform, x, y)[::-1], on.size, strict=True):
        low, high = np.clip([positions.min() - margin, positions.max() + margin], 0, side)
        if not high - low > TOLERANCE:
            return None
        spans.append(slice(floor(low + TOLERANCE / 2), ceil(high - TOLERANCE / 2)))
    return spans[0], spans[1]


def resampled(rasters: list[Raster], target: Raster, categorical: bool) -> Raster:
    """The rasters on the target's grid, with NaN where none has data. The first with data wins."""
    parts = [raster.physical() for raster in rasters]
    shape = (*target.size, parts[0].n_bands)

    def fetch(rows: slice, cols: slice) -> np.ndarray:
        block = target.cropped(rows, cols)
        merged = np.full((*block.size, shape[2]), np.nan, "f8" if categorical else "f4")
        for part in parts:
            if window := footprint(block, part, 1):
                values = _warped(part.cropped(*window), block, merged.dtype, categorical)
                np.copyto(merged, values, where=np.isnan(merged))
        return merged

    return replace(
        parts[0], shape=shape, fetch=fetch, transform=target.transform, crs=target.crs, ground=None
    )


def _warped(part: Raster, block: Raster, dtype: np.dtype, categorical: bool) -> np.ndarray:
    assert part.transform and block.transform
    values = part.read(*(slice(0, side) for side in part.size)).transpose(2, 0, 1)
    # Averaging would smear the edge pixels onto their neighbours outside.
    values = np.pad(values, [(0, 0), (1, 1), (1, 1)], constant_values=np.nan)
    warped = np.full((part.n_bands, *block.size), np.nan, dtype)
    shared = same_crs(part.crs, block.crs)
    # rasterio takes a transform that is nearly the identity for none at all.
    away = Affine.scale(3) if shared else Affine.identity()
    reproject(
        np.ascontiguousarray(values, dtype),
        warped,
        src_transform=away @ part.transform @ Affine.translation(-1, -1),
        dst_transform=away @ block.transform,
        src_crs=_ANY_PLANE if shared else part.crs,
        dst_crs=_ANY_PLANE if shared else block.crs,
        src_nodata=np.nan,
        dst_nodata=np.nan,
        resampling=Resampling.nearest if categorical else Resampling.average,
        UNIFIED_SRC_NODATA="NO",
    )
    return warped.transpose(1, 2, 0)
