import numpy as np
import pytest
import torch

import subspectra
from planted import subspaces
from subspectra.graphs.neighbours import knn_graph
from subspectra.graphs.normalise import normalised
from subspectra.methods.gcsc import solver
from subspectra.tensors import sparse_tensor


def problem(**shape):
    samples = torch.tensor(subspaces(**shape)[0])
    graph = normalised(knn_graph(samples, 8, mutual=True))[0]
    return samples, sparse_tensor(graph, samples), samples.double().numpy(), graph.toarray()


def relative_error(found, expected):
    return np.linalg.norm(found.numpy() - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("n_features", [20, 300], ids=["tall", "wide"])
def test_linear_coefficients_match_the_plain_formula(n_features):
    samples, graph, X, A = problem(n_features=n_features)
    Y = A @ X
    C = np.linalg.solve(Y @ Y.T + 0.5 * np.eye(len(X)), Y @ X.T)
    assert relative_error(solver.linear_coefficients(samples, graph, 0.5), C.T) < 1e-5


@pytest.mark.parametrize("form", ["released", "paper"])
@pytest.mark.parametrize("gamma", [0.2, 5, 300], ids=["low rank", "middling", "full rank"])
def test_kernel_coefficients_match_the_plain_formula(form, gamma):
    samples, graph, X, A = problem(n_each=200)
    G = np.exp(-gamma * np.square(X[:, None] - X).sum(axis=2))
    system = A @ G @ (G if form == "released" else A)
    C = np.linalg.solve(system + 20 * np.eye(len(X)), A @ G)
    kernel = solver.gaussian_kernel(samples, gamma)
    found = solver.kernel_coefficients(kernel, graph, 20, form, np.random.default_rng(0))
    assert relative_error(found, C.T) < 2e-3


@pytest.mark.parametrize("estimator", ["EGCSC", "EKGCSC"])
@pytest.mark.parametrize("n_neighbors", [0, 15], ids=["no graph", "graph"])
@pytest.mark.parametrize("seed", range(2))
def test_planted_subspaces_are_recovered(estimator, n_neighbors, seed):
    samples, classes = subspaces(seed=seed)
    model = getattr(subspectra, estimator)(3, n_neighbors=n_neighbors, random_state=seed)
    assert subspectra.score(classes, model.fit_predict(samples)).oa == 1
