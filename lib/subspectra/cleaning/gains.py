"""Evening out the brightness of flight lines by what they show of the same ground."""

from itertools import combinations

import numpy as np

from subspectra.blocks import Block, Step, whole_grids
from subspectra.dataset import Dataset
from subspectra.placement import pixel_to_pixel

PROBES_PER_SIDE = 48
MIN_SHARED_PIXELS = 10


class Gains(Step):
    factors: np.ndarray  # one for each grid

    @classmethod
    def fit(cls, data: Dataset) -> "Gains | None":
        """Least squares over all overlaps, keeping the mean brightness. None without any."""
        overlaps = {
            pair: numbers
            for pair in combinations(range(len(data.grids)), 2)
            if (numbers := _shared_pixels(data, *pair)).shape[1] >= MIN_SHARED_PIXELS
        }
        if not overlaps:
            return None
        wanted = np.unique(np.hstack([*overlaps.values()]))
        brightness = data.take(wanted, slice(None, None, 1 + data.n_features // 32)).mean(axis=1)
        system, log_ratios = np.zeros((len(overlaps), len(data.grids))), np.zeros(len(overlaps))
        for row, (pair, numbers) in enumerate(overlaps.items()):
            seen = brightness[np.searchsorted(wanted, numbers)]
            if (lit := (seen > 0).all(axis=0)).sum() >= MIN_SHARED_PIXELS:
                system[row, pair] = 1, -1
                log_ratios[row] = np.median(np.log(seen[1, lit] / seen[0, lit]))
        return cls(np.exp(np.linalg.lstsq(system, log_ratios)[0]).astype(np.float32))

    def transform(self, block: Block) -> np.ndarray:
        return block.values * self.factors[block.span.grid]


def _shared_pixels(data: Dataset, first: int, second: int) -> np.ndarray:
    """The numbers of some valid samples of two grids that lie at the same place: 2 × pairs."""
    here, there = data.grids[first], data.grids[second]
    forth = pixel_to_pixel(here, there)
    if forth is None or not here.tiles[0].crs:
        return np.empty((2, 0), int)
    corners = np.linalg.solve(forth, [[0, there.cols] * 2, [0, 0, there.rows, there.rows], [1] * 4])
    low = corners.min(axis=1)[:2].clip(0)
    high = np.minimum(corners.max(axis=1)[:2], [here.cols, here.rows])
    if (high - low < 1).any():
        return np.empty((2, 0), int)
    steps = np.linspace(low, high - 1, PROBES_PER_SIDE).astype(int)
    cols, rows = (part.ravel() for part in np.meshgrid(*map(np.unique, steps.T)))
    their_cols, their_rows, _ = np.floor(forth @ [cols + 0.5, rows + 0.5, np.ones(len(rows))])
    inside = (their_cols >= 0) & (their_cols < there.cols)
    inside &= (their_rows >= 0) & (their_rows < there.rows)
    starts = [grid.grid_start for grid in whole_grids(data.shapes)]
    ours = starts[first] + rows * here.cols + cols
    theirs = starts[second] + their_rows * there.cols + their_cols
    numbers = np.array([ours, theirs], int)[:, inside]
    return numbers[:, data.mask[numbers].all(axis=0)]
