"""Exact k-nearest-neighbour graphs."""

import numpy as np
import torch
from scipy import sparse

from subspectra.tensors import row_pieces


def nearest_neighbours(samples: torch.Tensor, n_neighbors: int) -> np.ndarray:
    """Each sample's nearest samples, itself included: N × n_neighbors numbers."""
    centred = samples - samples.mean(dim=0)  # or float32 would lose small differences
    half_norms = centred.square().sum(dim=1) / 2
    found = []
    for rows in row_pieces(len(samples), len(samples)):
        closeness = torch.addmm(half_norms, centred[rows], centred.T, beta=-1)
        closeness.diagonal(rows.start).fill_(torch.inf)  # a duplicate must not displace itself
        found.append(closeness.topk(n_neighbors, dim=1, sorted=False).indices)
    return torch.cat(found).cpu().numpy()


def knn_graph(samples: torch.Tensor, n_neighbors: int, mutual: bool) -> sparse.csr_array:
    """A symmetric adjacency with a unit diagonal.

    An edge that only one end chose is dropped if `mutual`, and otherwise weighs a half.
    """
    n_samples = len(samples)
    chosen = np.sort(nearest_neighbours(samples, min(n_neighbors, n_samples)), axis=1)
    starts = np.arange(n_samples + 1) * chosen.shape[1]
    directed = sparse.csr_array(
        (np.ones(chosen.size, np.float32), chosen.ravel(), starts), shape=(n_samples, n_samples)
    )
    return directed.multiply(directed.T).tocsr() if mutual else (directed + directed.T) / 2
