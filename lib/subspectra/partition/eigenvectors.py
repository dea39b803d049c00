"""The leading eigenvectors of a normalised affinity, also when it is almost disconnected."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from subspectra.errors import SolverError

MAX_DENSE_SAMPLES = 400
MAX_FACTOR_FLOPS = 2e11
SHIFT = 1e-6  # keeps the Laplacian positive definite, despite weights rounded to float32
MAX_RESIDUAL = 1e-4


def leading_eigenvectors(
    affinity: sparse.csr_array, known: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The next `count` eigenvectors after the orthonormal columns `known`, of eigenvalue 1.

    Lanczos iteration skips repeated eigenvalues, so those are projected out instead of sought.
    """
    n_samples = affinity.shape[0]
    if n_samples <= max(MAX_DENSE_SAMPLES, 4 * count):
        deflated = affinity.toarray() - 3 * known @ known.T
        return linalg.eigh(deflated)[1][:, ::-1][:, :count]

    magnified = _inverse_laplacian(affinity) or affinity + sparse.eye_array(n_samples)

    def deflate(vector: np.ndarray) -> np.ndarray:
        return vector - known @ (known.T @ vector)

    operator = LinearOperator(
        affinity.shape, lambda vector: deflate(magnified @ deflate(vector)), dtype=np.float64
    )
    failure = SolverError(
        "The graph's eigenvectors did not converge. Raise graph.n_neighbors, or lower n_clusters."
    )
    try:
        vectors = eigsh(operator, count, which="LA", v0=rng.normal(size=n_samples), tol=1e-7)[1]
    except ArpackNoConvergence:
        raise failure from None
    images = affinity @ vectors
    residuals = images - vectors * np.sum(vectors * images, axis=0)
    if not np.linalg.norm(residuals, axis=0).max() <= MAX_RESIDUAL:
        raise failure
    return vectors[:, ::-1]


def _inverse_laplacian(affinity: sparse.csr_array) -> LinearOperator | None:
    """(I - A + shift)^-1, which spreads out eigenvalues that crowd near 1; None if too costly.

    Graphs with such eigenvalues have narrow bottlenecks, so they reorder into a narrow band.
    Banded Cholesky then runs at dense speed, several times faster than sparse LU.
    """
    n_samples = affinity.shape[0]
    order = reverse_cuthill_mckee(affinity, symmetric_mode=True)
    position = np.argsort(order).astype(np.int32)
    cols = np.repeat(position, np.diff(affinity.indptr))
    below = position[affinity.indices] - cols
    width = int(below.max())
    if width**2 * (n_samples - 2 * width / 3) > MAX_FACTOR_FLOPS:
        return None
    band = np.zeros((n_samples, width + 2))  # the spare last entry takes the upper triangle
    band[cols, np.maximum(below, -1)] = -affinity.data
    band[:, -1] = 0
    band[:, 0] += 1 + SHIFT
    factor = linalg.cholesky_banded(band.T, overwrite_ab=True, lower=True, check_finite=False)

    def solve(vector: np.ndarray) -> np.ndarray:
        return linalg.cho_solve_banded((factor, True), vector[order], check_finite=False)[position]

    return LinearOperator(affinity.shape, solve, dtype=np.float64)
