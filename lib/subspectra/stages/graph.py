"""The k-nearest-neighbour graph of the representatives."""

from scipy import sparse

from subspectra.graphs.neighbours import knn_graph
from subspectra.stages.features import Features
from subspectra.tensors import dense_tensor


def run(features: Features, n_neighbors: int, mutual: bool, device: str) -> sparse.csr_array:
    return knn_graph(dense_tensor(features.samples, device), n_neighbors, mutual)
