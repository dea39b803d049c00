"""A map's patches as polygons, in a GeoPackage."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import rasterio
import shapely
from pyogrio.raw import write
from rasterio.errors import NotGeoreferencedWarning
from rasterio.features import shapes

from subspectra.export.clusters import SQUARE_METRES_PER_HECTARE, metres_per_unit
from subspectra.review.legend import Legend

BATCH = 20_000


def write_polygons(path: Path, rasters: Sequence[Path], legend: Legend) -> None:
    """A polygon for each 4-connected patch, in a layer for each CRS among the rasters."""
    layers: dict[str | None, str] = {}
    entries = {entry.number: entry for entry in legend.entries}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        warnings.filterwarnings("ignore", "'crs' was not provided")
        for crs, numbers, outlines in (batch for file in rasters for batch in _patches(file)):
            metres = metres_per_unit(crs) or np.nan
            columns = {
                "cluster": np.array(numbers, np.int32),
                "name": np.array([entries[number].name for number in numbers], object),
                "colour": np.array([entries[number].colour for number in numbers], object),
                "hectares": shapely.area(outlines) * metres**2 / SQUARE_METRES_PER_HECTARE,
            }
            exists = crs in layers
            layers.setdefault(crs, f"clusters_{len(layers) + 1}" if layers else "clusters")
            write(
                str(path),
                shapely.to_wkb(outlines),
                list(columns.values()),
                list(columns),
                layer=layers[crs],
                driver="GPKG",
                geometry_type="Polygon",
                crs=crs,
                append=exists,
            )


def _patches(path: Path) -> Iterator[tuple[str | None, list[int], list[shapely.Polygon]]]:
    with rasterio.open(path) as raster:
        crs = raster.crs.to_wkt() if raster.crs else None
        found = (patch for patch in shapes(rasterio.band(raster, 1)) if patch[1])
        while batch := list(islice(found, BATCH)):
            rings = [outline["coordinates"] for outline, _ in batch]
            outlines = [shapely.Polygon(shell, holes) for shell, *holes in rings]
            yield crs, [int(value) for _, value in batch], outlines
