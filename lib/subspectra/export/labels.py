"""An assignment as files: rasters on a grid, a table otherwise."""

from pathlib import Path

import numpy as np

from subspectra.blocks import whole_grids
from subspectra.dataset import Dataset
from subspectra.export.envi import header_of, write_classification
from subspectra.export.tables import write_table
from subspectra.partition.nearest import CONFIDENCE, LABEL
from subspectra.review.legend import Legend
from subspectra.review.typicality import DISTANCE

UNPLACED = (
    "An ENVI header cannot state this scene's shear or mirroring, so the ENVI classification has "
    "no position. The GeoTIFF has it."
)


def write_labels(
    folder: Path, assignment: Dataset, legend: Legend, polygons: bool
) -> tuple[list[Path], list[str]]:
    """Returns the files written, of which the first is the one to open, and notes on them."""
    if assignment.grids:
        return _write_rasters(folder, assignment, legend, polygons)
    assigned = np.asarray(assignment.first.values).astype(float).round(4)
    names = assignment.sample_ids or range(len(assigned))
    labels, confidence = assigned[:, LABEL].astype(int).tolist(), assigned[:, CONFIDENCE].tolist()
    files = [folder / "labels.csv", folder / "distance.csv"]
    write_table(
        files[0], ["sample", "cluster", "confidence"], zip(names, labels, confidence, strict=True)
    )
    write_table(
        files[1], ["sample", "distance"], zip(names, assigned[:, DISTANCE].tolist(), strict=True)
    )
    return files, ["polygons needs a scene, so none were written."] * polygons


def _write_rasters(
    folder: Path, assignment: Dataset, legend: Legend, polygons: bool
) -> tuple[list[Path], list[str]]:
    from subspectra.export.geotiff import Layer, sidecar, write_tile
    from subspectra.export.mosaic import write_mosaic

    layers = [
        Layer("labels", LABEL, legend.dtype, 0, legend.entries),
        Layer("confidence", CONFIDENCE),
        Layer("distance", DISTANCE),
    ]
    tiles = [tile for grid in assignment.grids for tile in grid.tiles]
    paths = {
        tile.name: [
            folder / (f"{layer.name}.tif" if len(tiles) == 1 else f"{layer.name}/{tile.name}.tif")
            for layer in layers
        ]
        for tile in tiles
    }
    for grid, whole in zip(assignment.grids, whole_grids(assignment.shapes), strict=True):
        for tile in grid.tiles:
            write_tile(assignment, whole, tile, layers, paths[tile.name])
    mosaics = []
    for layer, *sources in zip(layers, *paths.values(), strict=True):
        if len(tiles) > 1 and write_mosaic(folder / f"{layer.name}.vrt", tiles, sources, layer):
            mosaics.append(folder / f"{layer.name}.vrt")
    files = mosaics + [path for own in paths.values() for path in (*own, sidecar(own[0]))]

    labels, placed = [own[0] for own in paths.values()], []
    for raster in labels:
        # In a folder of its own: a header beside labels.tif would seem to describe that.
        copy = (folder / "envi" / raster.relative_to(folder)).with_suffix(".img")
        placed.append(write_classification(copy, raster, legend))
        files += [copy, header_of(copy)]
    if polygons:
        from subspectra.export.polygons import write_polygons

        seamless = mosaics and len(assignment.grids) == 1
        files.append(folder / "clusters.gpkg")
        write_polygons(files[-1], mosaics[:1] if seamless else labels, legend)
    return files, [] if all(placed) else [UNPLACED]
