"""An assignment as files: rasters on a grid, a table otherwise."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from subspectra.blocks import whole_grids
from subspectra.dataset import Dataset
from subspectra.export.palette import palette
from subspectra.export.tables import write_table
from subspectra.partition.nearest import CONFIDENCE, LABEL


def write_labels(folder: Path, assignment: Dataset, sizes: np.ndarray) -> list[Path]:
    """Returns the files written. The first is the one to open."""
    colours = palette(len(sizes))
    if assignment.grids:
        files = _write_rasters(folder, assignment, colours)
    else:
        files = [_write_samples(folder / "labels.csv", assignment)]
    shares = (sizes / sizes.sum()).round(6)
    write_table(
        folder / "clusters.csv",
        ["cluster", "colour", "n_samples", "share"],
        zip(range(1, len(sizes) + 1), colours, sizes, shares, strict=True),
    )
    return [*files, folder / "clusters.csv"]


def _write_samples(path: Path, assignment: Dataset) -> Path:
    assigned = np.asarray(assignment.first.values)
    names = assignment.sample_ids or range(len(assigned))
    labels, confidence = assigned[:, LABEL].astype(int), assigned[:, CONFIDENCE].astype(float)
    rows = zip(names, labels.tolist(), confidence.round(4).tolist(), strict=True)
    write_table(path, ["sample", "cluster", "confidence"], rows)
    return path


def _write_rasters(folder: Path, assignment: Dataset, colours: Sequence[str]) -> list[Path]:
    from subspectra.export.geotiff import Layer, write_tile
    from subspectra.export.mosaic import write_mosaic

    layers = [
        Layer("labels", LABEL, "uint8" if len(colours) < 256 else "uint16", 0, colours),
        Layer("confidence", CONFIDENCE),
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
    mosaics = [
        mosaic
        for layer, *sources in zip(layers, *paths.values(), strict=True)
        if len(tiles) > 1
        and write_mosaic(mosaic := folder / f"{layer.name}.vrt", tiles, sources, layer)
    ]
    return [*mosaics, *(path for of_tile in paths.values() for path in of_tile)]
