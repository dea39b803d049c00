"""Extending clusters from a few labelled points to every sample."""

from itertools import pairwise

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.dataset import Dataset

PIECE_ENTRIES = 2**20
LABEL, CONFIDENCE = range(2)  # the columns of an assignment


class Nearest(Step):
    """Gives each sample the cluster of its nearest prototype, from 1, and a confidence.

    The confidence is 1 - (distance to that cluster) / (distance to the next). A prototype does
    not vouch for itself: where it is the sample, the cluster's next prototype is used.
    """

    origin: np.ndarray  # distances are taken around it, or float32 would lose small ones
    prototypes: np.ndarray  # less the origin, in order of cluster
    starts: np.ndarray  # cluster c has the prototypes from starts[c - 1] to starts[c]

    @classmethod
    def fit(cls, prototypes: np.ndarray, labels: np.ndarray) -> "Nearest":
        """Clusters are numbered in the order of their labels."""
        origin = prototypes.mean(axis=0, dtype=np.float64).astype(np.float32)
        ordered = prototypes[np.argsort(labels, kind="stable")].astype(np.float32)
        sizes = np.unique(labels, return_counts=True)[1]
        return cls(origin, ordered - origin, np.r_[0, np.cumsum(sizes)])

    def n_outputs(self, n_inputs: int) -> int:
        return 2

    def transform(self, block: Block) -> np.ndarray:
        assigned = np.zeros((*block.valid.shape, 2), np.float32)
        assigned[block.valid] = self.assign(block.samples)
        return assigned

    def assign(self, samples: np.ndarray) -> np.ndarray:
        half_norms = np.square(self.prototypes).sum(axis=1, keepdims=True) / 2
        assigned = np.empty((len(samples), 2), np.float32)
        height = max(256, PIECE_ENTRIES // max(self.prototypes.shape))
        for top in range(0, len(samples), height):
            rows = slice(top, top + height)
            assigned[rows, LABEL], assigned[rows, CONFIDENCE] = self._assign(
                samples[rows] - self.origin, half_norms
            )
        return assigned

    def _assign(self, centred: np.ndarray, half_norms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        closeness = self.prototypes @ centred.T
        closeness -= half_norms
        own_half_norms = np.einsum("ij,ij->i", centred, centred) / 2
        gaps = own_half_norms - self._best_of_each_cluster(closeness)  # half squared distances
        labels, everyone = gaps.argmin(axis=0), np.arange(len(centred))
        own = gaps[labels, everyone]
        gaps[labels, everyone] = np.inf
        other = gaps.min(axis=0)

        coincide = np.flatnonzero(
            (own <= 1e-5 * own_half_norms) & (np.diff(self.starts) > 1)[labels]
        )
        if len(coincide):
            rest, each = closeness[:, coincide], np.arange(len(coincide))
            rest[rest.argmax(axis=0), each] = -np.inf
            next_best = self._best_of_each_cluster(rest)[labels[coincide], each]
            own[coincide] = own_half_norms[coincide] - next_best
        ratio = np.divide(own, other, out=np.ones_like(own), where=other > 0)
        return labels + 1, 1 - np.sqrt(ratio.clip(0, 1))

    def _best_of_each_cluster(self, closeness: np.ndarray) -> np.ndarray:
        return np.stack(
            [closeness[start:stop].max(axis=0) for start, stop in pairwise(self.starts)]
        )


def labels_of(assignment: Dataset) -> np.ndarray:
    """The labels in a dataset that `Nearest` made, in the smallest type that holds them."""

    def labels(block: Block) -> np.ndarray:
        column = block.flat[:, LABEL]
        return column.astype(np.min_scalar_type(int(column.max())))

    return np.concatenate(list(assignment.scan(labels)))
