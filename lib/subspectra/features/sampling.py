"""Bounded samples of a dataset, spread evenly over it. They do not depend on the run's seed."""

from dataclasses import dataclass

import numpy as np

from subspectra.blocks import Block, Span, whole_grids
from subspectra.dataset import Dataset

MAX_SURVEY_SAMPLES = 2**17
MAX_SURVEY_VALUES = 2**24
STRIP_ROWS = 2  # the fewest that hold vertical neighbours
TABLE_STRIP_ROWS = 64


def spread_over(mask: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` ascending numbers of set flags: one at random from each equal stretch."""
    numbers = np.flatnonzero(mask)
    if len(numbers) <= count:
        return numbers
    # A fixed stride would fall on the same few columns of a grid.
    edges = np.linspace(0, len(numbers), count + 1).astype(np.int64)
    return numbers[np.random.default_rng(0).integers(edges[:-1], edges[1:])]


def strips(data: Dataset, count: int, height: int) -> list[Span]:
    """Spans of `height` rows that hold about `count` valid samples; all of a smaller dataset."""
    mask = data.mask
    if np.count_nonzero(mask) <= count:
        return list(data.spans())
    candidates = [span for grid in whole_grids(data.shapes) for span in grid.split(height)]
    sizes = np.array([np.count_nonzero(mask[span.samples]) for span in candidates])
    occupied = np.flatnonzero(sizes)
    n_strips = int(np.ceil(len(occupied) * count / sizes.sum()))
    chosen = occupied[((np.arange(n_strips) + 0.5) * len(occupied) / n_strips).astype(int)]
    return [candidates[number] for number in chosen]


@dataclass(frozen=True)
class Survey:
    """Valid samples to learn statistics from, and which of them are neighbours on a grid."""

    samples: np.ndarray
    across: np.ndarray  # 2 × pairs: rows of `samples` that lie side by side
    down: np.ndarray  # and one above the other

    @classmethod
    def of(cls, data: Dataset, count: int = MAX_SURVEY_SAMPLES) -> "Survey":
        n_features = sum(view.n_features for view in data.views.values())
        count = min(count, max(MAX_SURVEY_VALUES // n_features, 2000))
        spans = strips(data, count, STRIP_ROWS if data.grids else TABLE_STRIP_ROWS)
        samples, across, down, n_seen = [], [], [], 0
        for values, valid in data.scan(_valid_part, spans):
            number = np.cumsum(valid).reshape(valid.shape) + n_seen - 1
            samples.append(values)
            across.append(_pairs(number.T, valid.T))
            down.append(_pairs(number, valid & bool(data.grids)))
            n_seen += len(values)
        return cls(np.concatenate(samples, dtype=np.float32), np.hstack(across), np.hstack(down))

    @property
    def pairs(self) -> np.ndarray:
        return np.hstack([self.across, self.down])


def _valid_part(block: Block) -> tuple[np.ndarray, np.ndarray]:
    return block.samples, block.valid


def _pairs(number: np.ndarray, valid: np.ndarray) -> np.ndarray:
    both = valid[:-1] & valid[1:]
    return np.stack([number[:-1][both], number[1:][both]])
