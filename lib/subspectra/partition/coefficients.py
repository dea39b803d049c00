"""From self-expression coefficients to an affinity: the refined labelling of Ji et al. (2017)."""

import numpy as np
import torch
from scipy import sparse

from subspectra.errors import SolverError
from subspectra.tensors import gaussian, row_pieces, sorted_rows

NEGLIGIBLE_AFFINITY = 1e-4
KRYLOV_STEPS = 4
KRYLOV_EXTRA_COLUMNS = 10


def refined_directions(
    coefficients: torch.Tensor,
    keep: float,
    rank: int,
    rng: np.random.Generator,
    unit_diagonal: bool = False,
) -> torch.Tensor:
    """A unit vector for each sample, whose cosines make the affinity.

    Row j of `coefficients` rebuilds sample j. It is overwritten, being N × N.
    """
    keep_largest(coefficients, keep)
    add_transpose(coefficients)
    if unit_diagonal:
        coefficients.fill_diagonal_(2)  # it holds a sum, not the mean
    values, vectors = dominant_eigenpairs(coefficients, min(rank, len(coefficients)), rng)
    return torch.nn.functional.normalize(vectors * values.abs().sqrt(), dim=1, eps=1e-30)


def keep_largest(coefficients: torch.Tensor, keep: float) -> None:
    """In each row, keep the fewest entries whose magnitudes exceed `keep` of the row's sum."""
    if keep >= 1:
        return
    for rows in row_pieces(*coefficients.shape):
        magnitudes = coefficients[rows].abs()
        ascending = sorted_rows(magnitudes)
        sums = ascending.cumsum(dim=1)
        n_dropped = torch.searchsorted(sums, (1 - keep) * sums[:, -1:])
        smallest_kept = ascending.gather(1, n_dropped.clamp(max=sums.shape[1] - 1))
        coefficients[rows] *= magnitudes.ge_(smallest_kept)


def add_transpose(matrix: torch.Tensor, tile: int = 256) -> None:
    """In place and tile by tile, which needs no second N × N matrix and stays in cache."""
    for top in range(0, len(matrix), tile):
        for left in range(top, len(matrix), tile):
            upper = matrix[top : top + tile, left : left + tile]
            lower = matrix[left : left + tile, top : top + tile]
            total = upper + lower.T
            upper.copy_(total)
            lower.copy_(total.T)


def dominant_eigenpairs(
    symmetric: torch.Tensor, rank: int, rng: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    """The pairs of largest magnitude, by block Krylov iteration (Musco and Musco, 2015)."""
    n_rows, width = len(symmetric), rank + KRYLOV_EXTRA_COLUMNS
    if n_rows <= 2 * KRYLOV_STEPS * width:
        basis, images = torch.eye(n_rows).to(symmetric), symmetric
    else:
        basis = images = symmetric.new_empty(n_rows, 0)
        image = symmetric @ gaussian(n_rows, width, rng, symmetric)
        for _ in range(KRYLOV_STEPS):
            block = orthonormal_complement(image, basis)
            image = symmetric @ block
            basis, images = torch.hstack([basis, block]), torch.hstack([images, image])
    projected = (basis.T @ images).double()
    if not projected.isfinite().all():
        raise SolverError("The coefficients are not finite. Raise fit.regularization.")
    values, vectors = torch.linalg.eigh(projected)
    top = values.abs().topk(rank).indices
    return values[top].to(basis), basis @ vectors[:, top].to(basis)


def orthonormal_complement(block: torch.Tensor, basis: torch.Tensor) -> torch.Tensor:
    """Orthonormal columns that extend `basis` to span `block` too."""
    for _ in range(2):  # once leaves rounding errors as large as a nearly spanned column
        block = torch.linalg.qr(block - basis @ (basis.T @ block)).Q
    return block


def cosine_affinity(directions: torch.Tensor, power: float) -> sparse.csr_array:
    """Positive cosines between unit rows, to a power, without the negligible ones."""
    cutoff = NEGLIGIBLE_AFFINITY ** (1 / power)
    n_rows = len(directions)
    weights, columns, counts = [], [], [np.zeros(1, np.int64)]
    for rows in row_pieces(n_rows, n_rows):
        cosines = (directions[rows] @ directions.T).cpu().numpy()
        places = np.flatnonzero(cosines > cutoff)
        weights.append(cosines.ravel()[places] ** np.float32(power))
        columns.append(places.astype(np.int32) % np.int32(n_rows))
        counts.append(np.diff(np.searchsorted(places, np.arange(len(cosines) + 1) * n_rows)))
    starts = np.cumsum(np.concatenate(counts)).astype(np.int32)
    return sparse.csr_array(
        (np.concatenate(weights), np.concatenate(columns), starts), shape=(n_rows, n_rows)
    )
