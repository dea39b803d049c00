"""Bringing features to the scale that a network trains well on."""

import numpy as np

from subspectra.blocks import SampleStep


class Rescaling(SampleStep):
    origin: np.ndarray
    factor: np.ndarray
    columns: np.ndarray | None = None  # their new order

    @classmethod
    def to_variance(cls, samples: np.ndarray, variance: float, by_range: bool) -> "Rescaling":
        """Centre the features, and give them this mean variance.

        `by_range` first makes each span 1, which evens out units without blowing up rare features.
        """
        extent = np.ptp(samples, axis=0) if by_range else np.ones(samples.shape[1])
        factor = 1 / np.where(extent > 0, extent, np.inf)
        found = (samples.var(axis=0, dtype=np.float64) * factor**2).mean() or 1
        origin = samples.mean(axis=0, dtype=np.float64)
        return cls(origin.astype(np.float32), (factor * (variance / found) ** 0.5).astype("f4"))

    @classmethod
    def to_range(cls, samples: np.ndarray, top: float) -> "Rescaling":
        return cls(*np.array([[samples.min()], [top / (np.ptp(samples) or 1)]], np.float32))

    def apply(self, samples: np.ndarray) -> np.ndarray:
        ordered = samples if self.columns is None else samples.take(self.columns, axis=-1)
        return (ordered - self.origin) * self.factor
