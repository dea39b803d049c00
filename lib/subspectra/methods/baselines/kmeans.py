"""k-means."""

import warnings

from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from subspectra.methods.contract import Fitted, Problem


def fit(problem: Problem, n_init: int) -> Fitted:
    kmeans = KMeans(problem.n_clusters, n_init=n_init, random_state=problem.rng.integers(2**31))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the cluster stage reports empty ones
        kmeans.fit(problem.samples)
    return Fitted.around(kmeans.cluster_centers_)
