"""Edge-aware smoothing: each pixel is averaged with the pixels around it that resemble it."""

from dataclasses import dataclass

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.dataset import Dataset
from subspectra.features.sampling import Survey, windows
from subspectra.features.scaling import squared_lengths, typical

# Each pass looks at 8 neighbours at one spacing. It tolerates differences up to the lesser of:
# - a multiple of the typical squared step between adjoining pixels. The last passes are strict,
#   so they sharpen the edges that the first softened;
# - a multiple of what earlier passes left in the flattest quarter of the scene. Where noise is
#   white, they remove most of it and uncover fainter edges.
SPACINGS = (1, 2, 4, 8, 6, 3)
OVER_STEP = (3, 3, 3, 3, 1.5, 0.6)
OVER_REMAINING = (np.inf, 6, 6, 6, 16, 40)
GUTTER = max(SPACINGS)
N_TRIAL_WINDOWS, TRIAL_SIDE = 12, 48
RUN_VALUES = 2**17  # long enough to free the interpreter for other threads, and still in cache


class Smoothing(Step):
    passes: tuple[tuple[int, float], ...]  # a spacing, and the squared distance that is tolerated

    @classmethod
    def fit(cls, data: Dataset, strength: float) -> "Smoothing | None":
        """None for a picture without noise, whose only steps are edges."""
        steps = squared_lengths(Survey.of(data, 30_000, lags=(1,)).differences(1))
        if np.count_nonzero(steps) <= len(steps) / 4:
            return None
        numbers = windows(data, N_TRIAL_WINDOWS, TRIAL_SIDE)
        numbers = np.pad(numbers, ((0, 0), (0, GUTTER), (0, 0)), constant_values=-1)
        numbers = numbers.reshape(-1, TRIAL_SIDE)
        trial = _Planes.of(data.take_anywhere(numbers), numbers >= 0)
        passes: list[tuple[int, float]] = []
        for spacing, over_step, over_rest in zip(SPACINGS, OVER_STEP, OVER_REMAINING, strict=True):
            limit = over_step * typical(steps)
            if len(remaining := trial.squared_differences(spacing)):
                limit = min(limit, over_rest * float(np.quantile(remaining, 0.25)))
            passes.append((spacing, strength * limit))
            trial.average(*passes[-1], rows=slice(0, len(numbers)))
        return cls(tuple(passes))

    @property
    def halo(self) -> int:
        return sum(spacing for spacing, _ in self.passes)

    @property
    def min_rows(self) -> int:
        return 8 * self.halo

    def transform(self, block: Block) -> np.ndarray:
        planes, core, reach = _Planes.of(block.values, block.valid), block.core, self.halo
        for spacing, limit in self.passes:
            planes.average(spacing, limit, slice(max(core.start - reach, 0), core.stop + reach))
            reach -= spacing
        smoothed = planes.values.reshape(len(planes.values), -1, planes.width)[:, core, :-GUTTER]
        return np.ascontiguousarray(np.moveaxis(smoothed, 0, 2))


@dataclass(frozen=True)
class _Planes:
    """Features × pixels. With invalid columns as a gutter, any shift is one along this axis."""

    values: np.ndarray
    valid: np.ndarray
    width: int

    @classmethod
    def of(cls, values: np.ndarray, valid: np.ndarray) -> "_Planes":
        rows, cols, n_features = values.shape
        planes = np.zeros((n_features, rows, cols + GUTTER), np.float32)
        planes[..., :cols] = np.moveaxis(values, 2, 0)
        padded = np.pad(valid, ((0, 0), (0, GUTTER))).ravel()
        return cls(planes.reshape(n_features, -1), padded, cols + GUTTER)

    def squared_differences(self, spacing: int) -> np.ndarray:
        """Between valid pixels this far across or down, where they differ at all."""
        found = np.concatenate(
            [
                squared_lengths((self.values[:, shift:] - self.values[:, :-shift]).T)
                * (self.valid[shift:] & self.valid[:-shift])
                for shift in (spacing, spacing * self.width)
            ]
        )
        return found[found > 0]

    def average(self, spacing: int, limit: float, rows: slice) -> None:
        part = slice(rows.start * self.width, rows.stop * self.width)
        shifts = [spacing * shift for shift in (1, self.width - 1, self.width, self.width + 1)]
        _average(self.values[:, part], self.valid[part], shifts, np.float32(limit))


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
