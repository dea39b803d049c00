"""Clusters from a graph, by k-means on where a random walk from each sample ends."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from subspectra.features.scaling import unit_length
from subspectra.graphs.normalise import normalised
from subspectra.partition.eigenvectors import leading_eigenvectors, part_eigenvectors
from subspectra.partition.kmeans import kmeans

DURATION = 0.6  # of the walk, in decay times of eigenvectors k and k + 1
SLOWEST_DECAY = 1e-9


class Diffusion:
    """Where eigenvalues are close, keeping exactly k eigenvectors is a matter of luck.

    So twice as many are kept, fading with their eigenvalues.
    """

    def __init__(self, graph: sparse.csr_array, n_clusters: int, rng: np.random.Generator) -> None:
        scaled, root_degrees = normalised(graph)
        self.n_parts, part = connected_components(scaled, directed=False)
        vectors = part_eigenvectors(part, root_degrees)
        n_further = min(2 * n_clusters + 2, len(part)) - self.n_parts
        if n_further > 0:
            vectors = np.hstack([vectors, leading_eigenvectors(scaled, vectors, n_further, rng)])
        self._vectors, self._n_clusters = vectors, n_clusters
        self.decay_rates = (1 - np.sum(vectors * (scaled @ vectors), axis=0)).clip(SLOWEST_DECAY)

    def labels(self, rng: np.random.Generator) -> np.ndarray:
        rates = self.decay_rates
        # The wider the gap after eigenvector k, the longer the walk, and the harder the cut.
        at_the_cut = np.exp(np.log(rates[self._n_clusters - 1 : self._n_clusters + 1]).mean())
        fading = np.exp(-DURATION * rates / at_the_cut)
        ends = unit_length(self._vectors * fading).astype(np.float32)
        return kmeans(ends, self._n_clusters, rng)[0]
