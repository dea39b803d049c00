"""How much each view counts when views are joined."""

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.dataset import Dataset
from subspectra.features.sampling import Survey


class Weight(Step):
    factor: float

    def transform(self, block: Block) -> np.ndarray:
        return block.values * np.float32(self.factor)


class Lift(Step):
    """Adds a constant feature.

    Without it, unit length would reduce a height to its sign, and materials on opposite sides of
    the mean would share a subspace.
    """

    def n_outputs(self, n_inputs: int) -> int:
        return n_inputs + 1

    def transform(self, block: Block) -> np.ndarray:
        return np.pad(block.values, ((0, 0), (0, 0), (0, 1)), constant_values=1)


def equal_weights(data: Dataset) -> dict[str, Weight]:
    """Give each view a total variance of 1, so that they count alike whatever their units."""
    return {name: Weight(variance**-0.5) for name, variance in _variances(data).items()}


def capped_weights(data: Dataset) -> dict[str, Weight]:
    """For views in units of their own noise, where a noisy one already counts for little.

    A height has next to no noise, so no view may vary more, per feature, than the first.
    """
    each = {name: total / data.views[name].n_features for name, total in _variances(data).items()}
    first = next(iter(each.values()))
    return {name: Weight(min(1.0, first / variance) ** 0.5) for name, variance in each.items()}


def _variances(data: Dataset) -> dict[str, float]:
    return {
        name: float(Survey.of(data.only(name)).samples.var(axis=0, dtype=np.float64).sum()) or 1.0
        for name in data.views
    }
