"""Spatial filters for a map. They change labels, and give what they change no confidence."""

import numpy as np
from scipy import ndimage

from subspectra.blocks import Block, Step
from subspectra.partition.nearest import LABEL

EIGHT_NEIGHBOURS = np.ones((3, 3), bool)


class Filter(Step):
    size: int

    @property
    def min_rows(self) -> int:
        return 4 * self.halo

    def transform(self, block: Block) -> np.ndarray:
        before = block.values[..., LABEL].astype(np.int32)
        after = self.filtered(before)[block.core]
        assigned = block.values[block.core] * (after == before[block.core])[..., None]
        assigned[..., LABEL] = after
        return assigned

    def filtered(self, labels: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Majority(Filter):
    """The commonest label in a square of this size. A tie keeps the pixel's own."""

    @property
    def halo(self) -> int:
        return self.size // 2

    def filtered(self, labels: np.ndarray) -> np.ndarray:
        best, most = labels.copy(), np.zeros(labels.shape, np.int32)
        for label in np.unique(labels[labels > 0]):
            votes = own = (labels == label).astype(np.int32)
            for axis in (0, 1):
                votes = ndimage.convolve1d(votes, np.ones(self.size), axis, mode="constant")
            votes = 2 * votes + own
            best[(votes > most) & (labels > 0)] = label
            np.maximum(most, votes, out=most)
        return best


class Sieve(Filter):
    """Patches of fewer pixels than this are grown over by the larger ones around them.

    A patch that no larger one reaches within `size` pixels, such as an island in no-data, stays.
    """

    @property
    def halo(self) -> int:
        return 2 * self.size  # to reach a large patch, and to see that it is large

    def filtered(self, labels: np.ndarray) -> np.ndarray:
        small = np.zeros(labels.shape, bool)
        for label in np.unique(labels[labels > 0]):
            patches, _ = ndimage.label(labels == label, EIGHT_NEIGHBOURS)
            small |= (np.bincount(patches.ravel()) < self.size)[patches] & (patches > 0)
        grown = np.pad(labels * ~small, 1)
        flat, waiting = grown.reshape(-1), np.flatnonzero(np.pad(small, 1))
        around = np.array([row * grown.shape[1] + col for row in (-1, 0, 1) for col in (-1, 0, 1)])
        for _ in range(self.size):
            neighbours = flat[waiting[:, None] + around]
            votes = (neighbours[:, :, None] == neighbours[:, None]).sum(axis=2) * (neighbours > 0)
            flat[waiting] = neighbours[np.arange(len(waiting)), votes.argmax(axis=1)]
            if not votes.any():
                break
            waiting = waiting[flat[waiting] == 0]
        return np.where(grown[1:-1, 1:-1] > 0, grown[1:-1, 1:-1], labels)
