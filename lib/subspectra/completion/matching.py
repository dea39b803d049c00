"""One-to-one partners between two sets of codes, in time that is nearly linear."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from subspectra.features.components import principal_axes

MAX_BLOCK = 1200


def partners(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of the first codes, its place among the second, by least total squared distance.

    Large sets are both cut in half along their widest direction, so that blocks hold like samples.
    """
    if len(first) <= MAX_BLOCK:
        return linear_sum_assignment(cdist(first, second, "sqeuclidean"))[1]
    both = np.vstack([first, second])
    widest = principal_axes(both - both.mean(axis=0))[1][:, 0]
    halves = (np.array_split(np.argsort(x @ widest, kind="stable"), 2) for x in (first, second))
    found = np.empty(len(first), np.intp)
    for ours, theirs in zip(*halves, strict=True):
        found[ours] = theirs[partners(first[ours], second[theirs])]
    return found
