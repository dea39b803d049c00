"""Laying a dataset's grids out on one picture of bounded size."""

from collections.abc import Sequence

import numpy as np

from subspectra.dataset import Grid
from subspectra.placement import corners

MAX_SIDE = 1000
MIN_COVERED_SHARE = 0.05  # scenes that lie further apart are shown side by side


def sample_canvas(grids: Sequence[Grid]) -> np.ndarray:
    """For each pixel of the picture, the number of the sample that it shows, or -1."""
    sizes = np.array([(grid.rows, grid.cols) for grid in grids])
    places = corners(grids)
    if (
        places is None
        or sizes.prod(axis=1).sum() < MIN_COVERED_SHARE * _extent(places, sizes).prod()
    ):
        per_row = int(np.ceil(np.sqrt(len(grids))))
        places = np.column_stack(np.divmod(np.arange(len(grids)), per_row)) * (
            sizes.max(axis=0) + 2
        )
    places = np.rint(places - places.min(axis=0)).astype(int)
    extent = _extent(places, sizes)
    stride = -(-extent.max() // MAX_SIDE)
    canvas = np.full(-(-extent // stride), -1)
    start = 0
    for grid, place in zip(grids, places, strict=True):
        for tile in grid.tiles:
            rows, cols = (
                np.arange(part.start + -(offset + part.start) % stride, part.stop, stride)
                for offset, part in zip(place, tile.window, strict=True)
            )
            covered = np.ix_((rows + place[0]) // stride, (cols + place[1]) // stride)
            canvas[covered] = start + rows[:, None] * grid.cols + cols
        start += grid.rows * grid.cols
    return canvas


def _extent(places: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return (places + sizes).max(axis=0) - places.min(axis=0)
