"""Several views of a lone scene, for the methods that need them."""

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.features.scaling import unit_length

NAMES = ("spectrum", "context", "texture")


class DerivedViews(Step):
    """Side by side: the pixel, the mean of the valid pixels around it, and that plus their spread.

    The spread alone would make clusters of edges.
    """

    size: int
    to_unit_length: bool

    @property
    def halo(self) -> int:
        return self.size // 2

    def n_outputs(self, n_inputs: int) -> int:
        return len(NAMES) * n_inputs

    def transform(self, block: Block) -> np.ndarray:
        from scipy.ndimage import uniform_filter

        weights = block.valid[..., None].astype(float)

        def around(values: np.ndarray) -> np.ndarray:
            sums = uniform_filter(values * weights, self.size, mode="constant", axes=(0, 1))
            return sums[block.core]

        count = np.maximum(around(weights), 1e-9)
        mean = around(block.values) / count
        spread = np.sqrt((around(np.square(block.values, dtype=float)) / count - mean**2).clip(0))
        views = block.values[block.core], mean, mean + spread
        scaled = map(unit_length, views) if self.to_unit_length else views
        return np.concatenate([*scaled], axis=2, dtype=np.float32)
