"""Checking a GeoTIFF that was just written. GDAL raises no error if the disk fills as it closes."""

import warnings
from errno import ENOSPC
from os import strerror
from pathlib import Path

import rasterio
from rasterio.errors import NotGeoreferencedWarning, RasterioError


def check_geotiff(path: Path) -> None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            with rasterio.Env(GDAL_CACHEMAX=2**24), rasterio.open(path) as raster:
                for place, window in raster.block_windows(1):
                    raster.block_size(1, *place)  # an absent block would read as no-data
                    raster.read(window=window)
    except RasterioError as error:
        raise OSError(ENOSPC, f"{strerror(ENOSPC)}, or a raster could not be written") from error
