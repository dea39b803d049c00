"""Spectral clustering: the graph itself is the affinity."""

from subspectra.errors import SettingsError
from subspectra.methods.contract import Fitted, Problem


def fit(problem: Problem) -> Fitted:
    if problem.graph is None:
        raise SettingsError("spectral needs its graph. Set graph.n_neighbors to 2 or more.")
    return Fitted(affinity=problem.graph)
