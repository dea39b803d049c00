"""Edge-aware smoothing: each pixel is averaged with the pixels around it that resemble it."""

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.dataset import Dataset
from subspectra.features.sampling import Survey
from subspectra.features.scaling import squared_lengths, typical

# Each pass looks at 8 neighbours this far away, with this tolerance in typical squared steps.
# The last are strict, so they sharpen the edges that the first softened.
PASSES = ((1, 3.0), (2, 3.0), (4, 3.0), (8, 3.0), (6, 1.5), (3, 0.6))
RUN_VALUES = 2**17  # long enough to free the interpreter for other threads, and still in cache


class Smoothing(Step):
    scale: float  # the strength × the typical squared distance between adjoining pixels
    passes: tuple[tuple[int, float], ...] = PASSES

    @classmethod
    def fit(cls, data: Dataset, strength: float) -> "Smoothing | None":
        """None for a picture without noise, whose only steps are edges."""
        steps = squared_lengths(Survey.of(data, 30_000, lags=(1,)).differences(1))
        return cls(strength * typical(steps)) if np.count_nonzero(steps) > len(steps) / 4 else None

    @property
    def halo(self) -> int:
        return sum(spacing for spacing, _ in self.passes)

    @property
    def min_rows(self) -> int:
        return 8 * self.halo

    def transform(self, block: Block) -> np.ndarray:
        rows, cols, n_features = block.values.shape
        # With invalid columns as a gutter, a shift in two dimensions is one along a flat array.
        width = cols + max(spacing for spacing, _ in self.passes)
        planes = np.zeros((n_features, rows, width), np.float32)
        planes[..., :cols] = np.moveaxis(block.values, 2, 0)
        flat = planes.reshape(n_features, -1)
        valid = np.pad(block.valid, ((0, 0), (0, width - cols))).ravel()
        reach = self.halo
        for spacing, tolerance in self.passes:
            needed = slice(
                max(block.core.start - reach, 0) * width, (block.core.stop + reach) * width
            )
            shifts = [spacing * shift for shift in (1, width - 1, width, width + 1)]
            _average(flat[:, needed], valid[needed], shifts, np.float32(self.scale * tolerance))
            reach -= spacing
        return np.ascontiguousarray(np.moveaxis(planes[:, block.core, :cols], 0, 2))


def _average(values: np.ndarray, valid: np.ndarray, shifts: list[int], limit: np.float32) -> None:
    """One pass, in place. Each pair's weight is computed once and serves both its ends."""
    size, run = len(valid), max(RUN_VALUES // len(values), 512)
    moves, totals = np.zeros(values.shape, np.float32), np.ones(size, np.float32)
    for start in range(0, size, run):
        for shift in (shift for shift in shifts if start + shift < size):
            stop = min(start + run, size - shift)
            here, there = slice(start, stop), slice(start + shift, stop + shift)
            gaps = values[:, there] - values[:, here]
            weights = limit / (limit + np.einsum("ij,ij->j", gaps, gaps))
            weights *= weights * (valid[here] & valid[there])
            gaps *= weights
            moves[:, here] += gaps
            moves[:, there] -= gaps
            totals[here] += weights
            totals[there] += weights
        done = slice(start, start + run)  # no later pair reads these pixels
        values[:, done] += moves[:, done] / totals[done]
