"""Telling from the values of an unlabelled cube whether its bands come first."""

from collections.abc import Callable

import numpy as np

SAMPLE_SIDE = 48
MIN_SIDE = 8
CLEARLY = 2.5


def has_bands_first(
    shape: tuple[int, ...], part: Callable[[tuple[slice, ...]], np.ndarray]
) -> bool:
    """Whether the first axis behaves clearly more like a spectrum than both others.

    Neighbouring bands show the same picture, whereas neighbouring rows or columns show other
    ground. `part` reads a small piece from the middle.
    """
    starts = [max((size - SAMPLE_SIDE) // 2, 0) for size in shape]
    piece = np.array(part(tuple(slice(start, start + SAMPLE_SIDE) for start in starts)), float)
    if len(piece) < 3 or min(piece.shape[1:]) < MIN_SIDE or not (np.abs(piece) < 1e30).all():
        return False
    for axis in range(3):  # the mean spectrum is in every row, and would make all rows alike
        piece -= piece.mean(axis=tuple({0, 1, 2} - {axis}), keepdims=True)
    first, *others = (_unlikeness(np.moveaxis(piece, axis, 0)) for axis in range(3))
    return CLEARLY * first < min(others)


def _unlikeness(piece: np.ndarray) -> float:
    """One less the usual correlation between neighbouring slices along the first axis."""
    slices = piece.reshape(len(piece), -1)
    lengths = np.linalg.norm(slices, axis=1, keepdims=True)
    slices = slices / np.where(lengths > 0, lengths, 1)
    return max(1 - float(np.median(np.abs(np.sum(slices[:-1] * slices[1:], axis=1)))), 1e-4)
