"""Laying a dataset's grids out on one picture of bounded size."""

from collections.abc import Sequence

import numpy as np

from subspectra.dataset import Grid
from subspectra.placement import corners, pixel_to_map
from subspectra.record import Record

MAX_PIXELS = 2_600_000
MAX_SIDE = 8000
MIN_COVERED_SHARE = 0.05  # scenes that lie further apart are shown side by side


class Canvas(Record):
    shown: np.ndarray  # rows × columns: the number of the sample that a pixel shows, or -1
    stride: int  # it shows one row and one column in this many
    to_map: np.ndarray | None  # from (column, row, 1) before striding, if grids keep their places


def sample_canvas(grids: Sequence[Grid]) -> Canvas:
    sizes = np.array([(grid.rows, grid.cols) for grid in grids])
    places, to_map = corners(grids), pixel_to_map(grids[0])
    if (
        places is None
        or sizes.prod(axis=1).sum() < MIN_COVERED_SHARE * _extent(places, sizes).prod()
    ):
        to_map = to_map if len(grids) == 1 else None
        per_row = int(np.ceil(np.sqrt(len(grids))))
        places = np.column_stack(np.divmod(np.arange(len(grids)), per_row)) * (
            sizes.max(axis=0) + 2
        )
    places = np.rint(places - places.min(axis=0)).astype(int)
    if to_map is not None:
        to_map[:, 2] = to_map @ [-places[0, 1], -places[0, 0], 1]
    extent = _extent(places, sizes)
    stride = int(np.ceil(max(extent.max() / MAX_SIDE, np.sqrt(extent.prod() / MAX_PIXELS))))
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
    return Canvas(canvas, stride, to_map)


def _extent(places: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return (places + sizes).max(axis=0) - places.min(axis=0)
