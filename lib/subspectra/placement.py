"""Where grids lie relative to each other."""

from collections.abc import Sequence

import numpy as np

from subspectra.dataset import Grid


def pixel_to_map(grid: Grid) -> np.ndarray | None:
    """The 3 × 3 matrix that takes (column, row, 1) of a grid to map coordinates."""
    tile = grid.tiles[0]
    if tile.transform is None or tile.ground is not None:
        return None
    to_tile = np.array([[1, 0, -tile.left], [0, 1, -tile.top], [0, 0, 1]])
    return np.vstack([np.reshape(tile.transform[:6], (2, 3)), [0, 0, 1]]) @ to_tile


def pixel_to_pixel(source: Grid, target: Grid) -> np.ndarray | None:
    """The matrix from one grid's pixels to another's, if both are on maps of one CRS."""
    from_source, from_target = pixel_to_map(source), pixel_to_map(target)
    if from_source is None or from_target is None or source.tiles[0].crs != target.tiles[0].crs:
        return None
    return np.linalg.solve(from_target, from_source)


def corners(grids: Sequence[Grid]) -> np.ndarray | None:
    """Each grid's first (row, column) in the first grid's pixels, if all differ only by shifts."""
    found = []
    for grid in grids:
        matrix = pixel_to_pixel(grid, grids[0])
        if matrix is None or not np.allclose(matrix[:2, :2], np.eye(2), atol=1e-6):
            return None
        found.append(matrix[1::-1, 2])
    return np.array(found)
