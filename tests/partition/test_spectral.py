import numpy as np
import pytest
from scipy import sparse

from subspectra import score
from subspectra.errors import SolverError
from subspectra.graphs.normalise import normalised
from subspectra.partition import eigenvectors
from subspectra.partition.spectral import UNPLACED, spectral_clustering


def cliques(sizes, bridge):
    """Shuffled random communities, each joined to the next by one edge."""
    rng = np.random.default_rng(0)
    graph = sparse.block_diag([rng.random((size, size)) for size in sizes]).toarray()
    for end in np.cumsum(sizes)[:-1]:
        graph[end - 1, end] = bridge
    order = rng.permutation(len(graph))
    classes = np.repeat(np.arange(len(sizes)), sizes)[order]
    return sparse.csr_array((graph + graph.T)[np.ix_(order, order)]), classes


@pytest.mark.parametrize("bridge", [1, 1e-4, 0])
@pytest.mark.parametrize("sizes", [(20, 30, 25), (150, 90, 200, 60, 120)])
def test_almost_disconnected_communities_are_found(sizes, bridge):
    graph, classes = cliques(sizes, bridge)
    labels, notes = spectral_clustering(graph, len(sizes), np.random.default_rng(0))
    assert score(classes, labels).oa == 1
    assert not notes


@pytest.mark.parametrize("bridge", [0.5, 1e-3])
def test_the_iterative_solver_spans_what_the_dense_one_does(bridge):
    scaled, roots = normalised(cliques((150, 90, 200, 60, 3, 40), bridge)[0])
    known = roots[:, None] / np.linalg.norm(roots)
    found = eigenvectors.leading_eigenvectors(scaled, known, 5, np.random.default_rng(0))
    expected = np.linalg.eigh(scaled.toarray())[1][:, -6:-1]
    np.testing.assert_allclose(np.linalg.svd(found.T @ expected)[1], 1, atol=1e-6)


def test_too_many_parts_are_reported_with_their_sizes():
    graph, classes = cliques((30, 20, 5), 0)
    labels, (note,) = spectral_clustering(graph, 2, np.random.default_rng(0))
    assert (labels == np.where(classes == 2, UNPLACED, classes)).all()
    assert "30, 20, 5" in note
    assert "n_neighbors" in note


@pytest.mark.parametrize(("weight", "cause"), [(-1, "negative"), (np.nan, "finite"), (90, "symm")])
def test_an_unusable_affinity_is_refused(weight, cause):
    graph = np.ones((6, 6))
    graph[0, 1] = weight
    with pytest.raises(SolverError, match=cause):
        spectral_clustering(sparse.csr_array(graph), 2, np.random.default_rng(0))
