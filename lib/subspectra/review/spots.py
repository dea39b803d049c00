"""The most unusual places of a scene, or samples of a table."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from subspectra.blocks import Block
from subspectra.dataset import Dataset
from subspectra.partition.nearest import LABEL
from subspectra.placement import pixel_to_map
from subspectra.record import Record
from subspectra.review.typicality import DISTANCE

N_SPOTS = 20
MAX_CANDIDATES = 20_000


class Spot(Record):
    """Adjoining samples beyond distance 1, located by the most distant."""

    sample: int
    label: int
    distance: float
    n_samples: int
    tile: str | None = None
    row: int | None = None  # in the tile's result, from 0
    col: int | None = None
    x: float | None = None  # the pixel's centre, in the scene's coordinates
    y: float | None = None


class Oddities(Record):
    unfamiliar_share: float  # of the samples, beyond distance 1
    spots: tuple[Spot, ...]

    @classmethod
    def of(cls, assignment: Dataset) -> "Oddities":
        def beyond(block: Block) -> np.ndarray:
            places = np.flatnonzero(block.flat[:, DISTANCE] > 1)
            return np.column_stack([places + block.span.samples.start, block.flat[places]])

        found, n_beyond = np.empty((0, 4)), 0
        for more in assignment.scan(beyond):
            found, n_beyond = np.vstack([found, more]), n_beyond + len(more)
            found = found[np.argsort(-found[:, 1 + DISTANCE], kind="stable")[:MAX_CANDIDATES]]
        numbers, labels, distances = (
            found[:, 0].astype(int),
            found[:, 1 + LABEL],
            found[:, 1 + DISTANCE],
        )
        groups = _adjoining(assignment, numbers)
        _, peaks, sizes = np.unique(groups, return_index=True, return_counts=True)
        spots = [
            _located(assignment, Spot(int(numbers[peak]), int(labels[peak]), distances[peak], size))
            for peak, size in sorted(zip(peaks.tolist(), sizes.tolist(), strict=True))[:N_SPOTS]
        ]
        return cls(n_beyond / int(assignment.mask.sum()), tuple(spots))


def _adjoining(data: Dataset, numbers: np.ndarray) -> np.ndarray:
    if not data.grids or not len(numbers):
        return np.arange(len(numbers))
    from scipy.spatial import KDTree

    places = np.column_stack(data.locate(numbers)) * [2, 1, 1]  # grids never adjoin
    pairs = KDTree(places).query_pairs(1.5, output_type="ndarray")
    links = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(len(numbers),) * 2)
    return connected_components(links, directed=False)[1]


def _located(data: Dataset, spot: Spot) -> Spot:
    if not data.grids:
        return spot
    grid_number, row, col = (int(part[0]) for part in data.locate(np.array([spot.sample])))
    grid = data.grids[grid_number]
    tile = next(t for t in grid.tiles if 0 <= row - t.top < t.rows and 0 <= col - t.left < t.cols)
    to_map = pixel_to_map(grid)
    x, y = (None, None) if to_map is None else (to_map @ [col + 0.5, row + 0.5, 1])[:2].tolist()
    return replace(spot, tile=tile.name, row=row - tile.top, col=col - tile.left, x=x, y=y)
