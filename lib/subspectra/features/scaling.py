"""Steps that scale samples or whole views."""

import numpy as np

from subspectra.blocks import Block, Step


def squared_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", vectors, vectors)


def typical(squares: np.ndarray) -> float:
    """The median, ignoring the exact zeros of repeated pixels."""
    return float(np.median(squares[squares > 0])) if (squares > 0).any() else 1.0


def unit_length(values: np.ndarray) -> np.ndarray:
    """Scale vectors along the last axis to length 1. Zero vectors stay zero."""
    lengths = np.sqrt(squared_lengths(values))[..., None]
    return values / np.where(lengths > 0, lengths, 1)


def tempering(spectra: np.ndarray) -> np.ndarray:
    """Factors that go half way to unit length: shade counts for less, but dark is still dark."""
    if spectra.shape[1] < 3:  # heights, say
        return np.ones((1, 1), np.float32)
    squares = squared_lengths(spectra)[:, None]
    return np.where(squares > 0, squares, 1) ** np.float32(-0.25)


class UnitLength(Step):
    def transform(self, block: Block) -> np.ndarray:
        return unit_length(block.values)


class StandardNormalVariate(Step):
    """Gives each spectrum a mean of 0 and a standard deviation of 1."""

    def transform(self, block: Block) -> np.ndarray:
        centred = block.values - block.values.mean(axis=-1, keepdims=True)
        return unit_length(centred) * np.float32(centred.shape[-1] ** 0.5)
