"""Degree normalisation."""

import numpy as np
from scipy import sparse


def normalised(adjacency: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """D^(-1/2) A D^(-1/2) in float64, and the roots of the degrees. Isolated rows stay zero."""
    result = adjacency.astype(np.float64)
    roots = np.sqrt(result.sum(axis=1))
    inverse = np.divide(1, roots, out=np.zeros_like(roots), where=roots > 0)
    result.data *= inverse[result.indices]
    result.data *= np.repeat(inverse, np.diff(result.indptr))
    return result, roots
