"""Clusters from a graph, by k-means on where a random walk from each sample ends."""

import warnings

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from subspectra.features.scaling import unit_length
from subspectra.graphs.normalise import normalised
from subspectra.partition.eigenvectors import leading_eigenvectors

DURATION = 0.6  # of the walk, in decay times of the first eigenvector that a hard cut would drop
KMEANS_STARTS = 10
SLOWEST_DECAY = 1e-9


class Diffusion:
    """Where eigenvalues are close, keeping exactly k eigenvectors is a matter of luck.

    So twice as many are kept, fading with their eigenvalues.
    """

    def __init__(
        self, graph: sparse.csr_array, max_clusters: int, rng: np.random.Generator
    ) -> None:
        scaled, root_degrees = normalised(graph)
        self.n_parts, part = connected_components(scaled, directed=False)
        vectors = np.eye(self.n_parts)[part] * root_degrees[:, None]
        vectors /= np.linalg.norm(vectors, axis=0)
        n_further = min(_n_vectors(max_clusters), len(part)) - self.n_parts
        if n_further > 0:
            vectors = np.hstack([vectors, leading_eigenvectors(scaled, vectors, n_further, rng)])
        self._vectors = vectors
        self.decay_rates = (1 - np.sum(vectors * (scaled @ vectors), axis=0)).clip(SLOWEST_DECAY)

    def labels(self, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
        rates = self.decay_rates[: max(_n_vectors(n_clusters), self.n_parts)]
        fading = np.exp(-DURATION * rates / rates[min(n_clusters, len(rates) - 1)])
        kmeans = KMeans(n_clusters, n_init=KMEANS_STARTS, random_state=rng.integers(2**31))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return kmeans.fit_predict(unit_length(self._vectors[:, : len(rates)] * fading))


def modularity(graph: sparse.csr_array, labels: np.ndarray) -> float:
    """The share of edge weight within clusters, less what chance would put there."""
    edges, volumes = graph.tocoo(), np.bincount(labels, graph.sum(axis=1)) / graph.sum()
    within = edges.data[labels[edges.row] == labels[edges.col]].sum() / graph.sum()
    return float(within - np.square(volumes).sum())


def _n_vectors(n_clusters: int) -> int:
    return 2 * n_clusters + 2
