"""The leading eigenvectors of a normalised affinity, also when it is almost disconnected.

Such a graph's eigenvalues crowd so near 1 that Lanczos iteration skips some, and factoring its
Laplacian is costly. But the vectors are nearly constant on tight groups of samples. So a small
graph of those groups gives both a start and a preconditioner for LOBPCG.
"""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import lobpcg, splu

from subspectra.errors import SolverError

MAX_DENSE_SAMPLES, DENSE_SAMPLES_PER_VECTOR = 400, 20
STRONG_SHARE = 0.5  # of a sample's strongest link
SHIFT = 1e-7  # keeps the Laplacian of the groups invertible
SPARE_VECTORS, WARM_UP_STEPS = 2, 6
TOLERANCE, MAX_ITERATIONS, MAX_RESIDUAL = 1e-6, 500, 1e-4


def part_eigenvectors(part: np.ndarray, root_degrees: np.ndarray) -> np.ndarray:
    """The orthonormal eigenvectors of eigenvalue 1, from each sample's unconnected part."""
    vectors = (part[:, None] == np.arange(part.max() + 1)) * root_degrees[:, None]
    return vectors / np.linalg.norm(vectors, axis=0)


def leading_eigenvectors(
    affinity: sparse.csr_array, known: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The next `count` eigenvectors after the orthonormal columns `known`, of eigenvalue 1.

    `known` has a column for each unconnected part of the graph.
    """
    n_samples, width = affinity.shape[0], count + SPARE_VECTORS
    if n_samples <= max(MAX_DENSE_SAMPLES, DENSE_SAMPLES_PER_VECTOR * (width + known.shape[1])):
        deflated = affinity.toarray() - 3 * known @ known.T
        return linalg.eigh(deflated, driver="evd")[1][:, ::-1][:, :count]

    precondition = _preconditioner(affinity, known)
    vectors = rng.normal(size=(n_samples, width))
    for _ in range(WARM_UP_STEPS):
        vectors = np.linalg.qr(precondition(vectors))[0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the spare vectors need not converge; the rest are checked
        values, vectors = lobpcg(
            lambda block: block - affinity @ block,
            vectors,
            M=precondition,
            Y=known,
            largest=False,
            tol=TOLERANCE,
            maxiter=MAX_ITERATIONS,
        )
    wanted = np.argsort(values)[:count]
    vectors = vectors[:, wanted]
    residuals = affinity @ vectors - vectors * (1 - values[wanted])
    if not np.linalg.norm(residuals, axis=0).max() <= MAX_RESIDUAL:
        raise SolverError(
            "The eigenvectors did not converge. Raise graph.n_neighbors, or lower n_clusters."
        )
    return vectors


def _preconditioner(
    affinity: sparse.csr_array, known: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Roughly inverts the Laplacian: exactly between groups, and by its diagonal within them."""
    root_degrees = np.abs(known).sum(axis=1)  # up to a factor for each part
    groups = _tight_groups(affinity, root_degrees)
    entries = root_degrees / np.sqrt(np.bincount(groups, root_degrees**2))[groups]
    spread = sparse.csr_array((entries, groups, np.arange(len(groups) + 1)))
    coarse = sparse.eye_array(spread.shape[1]) * (1 + SHIFT) - spread.T @ (affinity @ spread)
    factor = splu(coarse.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    diagonal = np.maximum(1 - affinity.diagonal(), SHIFT)[:, None]

    def deflated(block: np.ndarray) -> np.ndarray:
        return block - known @ (known.T @ block)

    return lambda block: deflated(
        block / diagonal + spread @ factor.solve(spread.T @ deflated(block))
    )


def _tight_groups(affinity: sparse.csr_array, root_degrees: np.ndarray) -> np.ndarray:
    """A free sample founds a group with its strong neighbours, or joins them if most have one."""
    groups, n_groups = np.full(len(root_degrees), -1), 0
    for sample in range(len(groups)):
        if groups[sample] >= 0:
            continue
        row = slice(affinity.indptr[sample], affinity.indptr[sample + 1])
        others = affinity.indices[row]
        weights = affinity.data[row] * root_degrees[others] * (others != sample)
        strong = others[weights >= STRONG_SHARE * weights.max(initial=0)]
        free = strong[groups[strong] < 0]
        if 2 * len(free) >= len(strong):
            groups[free] = groups[sample] = n_groups
            n_groups += 1
        else:
            groups[sample] = groups[others[np.argmax(weights * (groups[others] >= 0))]]
    return groups
