"""A linear map of each sample."""

import numpy as np

from subspectra.blocks import Block, Step


class Projection(Step):
    weights: np.ndarray  # features × components
    offset: np.ndarray

    def n_outputs(self, n_inputs: int) -> int:
        return self.weights.shape[1]

    def transform(self, block: Block) -> np.ndarray:
        scores = block.flat @ self.weights
        scores += self.offset
        return scores.reshape(*block.valid.shape, -1)
