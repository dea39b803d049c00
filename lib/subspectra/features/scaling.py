"""Steps that scale samples or whole views."""

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.features.sampling import Survey


def unit_length(values: np.ndarray) -> np.ndarray:
    """Scale vectors along the last axis to length 1. Zero vectors stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", values, values))[..., None]
    return values / np.where(lengths > 0, lengths, 1)


class UnitLength(Step):
    def transform(self, block: Block) -> np.ndarray:
        return unit_length(block.values)


class UnitVariance(Step):
    """Gives a view a total variance of 1, so that joined views count alike whatever their units."""

    factor: float

    @classmethod
    def fit(cls, survey: Survey) -> "UnitVariance":
        variance = survey.samples.var(axis=0, dtype=np.float64).sum()
        return cls(float(variance**-0.5) if variance > 0 else 1.0)

    def transform(self, block: Block) -> np.ndarray:
        return block.values * np.float32(self.factor)
