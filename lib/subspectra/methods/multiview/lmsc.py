"""LMSC (Zhang et al., 2017).

    min ‖[E_1; E_2]‖₂₁ + λ ‖Z‖*   s.t.  X = PH + E_1,  H = HZ + E_2,  PᵀP = I

X stacks the views. With anchors, HZ becomes (the anchors' columns of H) Z.
"""

from typing import Any

import torch

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.multiview.algebra import shortened
from subspectra.methods.multiview.expression import SelfExpression, anchored
from subspectra.methods.multiview.proximal import shrink_columns, shrink_singular_values
from subspectra.methods.multiview.schedule import History, Schedule

MAX_PENALTY = 1e6
TOLERANCE = 1e-6
CODE_RIDGE = 1e-6


def fit(
    problem: Problem,
    regularization: float,
    latent_size: int,
    form: str,
    anchors_above: int,
    n_anchors: int,
    **schedule: Any,
) -> Fitted:
    task = SelfExpression.of(problem, anchors_above, n_anchors)
    data = shortened(torch.vstack(task.views))
    start = problem.rng.random((min(latent_size, len(data)), data.shape[1]))
    coefficients, history = solve(
        data,
        torch.from_numpy(start).to(data),
        task.anchors,
        regularization,
        form == "released",
        Schedule(**schedule),
    )
    return task.fitted(coefficients.abs(), history)


def solve(
    data: torch.Tensor,
    code: torch.Tensor,
    anchors: torch.Tensor | None,
    regularization: float,
    negate_code: bool,
    schedule: Schedule,
) -> tuple[torch.Tensor, History]:
    """Z, starting from this latent code H."""
    heights = [len(data), len(code)]
    errors, multiplier = (data.new_zeros(sum(heights), data.shape[1]) for _ in range(2))
    coefficients = data.new_zeros(anchored(code, anchors).shape[1], data.shape[1])
    rank_multiplier = torch.zeros_like(coefficients)
    history = History()
    for penalty in schedule.penalties(MAX_PENALTY):
        data_offset, code_offset = (errors - multiplier / penalty).split(heights)
        target = data - data_offset
        projection = nearest_orthonormal(target @ code.T)
        code = best_code(
            projection.T @ target, code_offset, coefficients, anchors, CODE_RIDGE / penalty
        )
        if negate_code:
            code = -code

        dictionary, shift = anchored(code, anchors), rank_multiplier / penalty
        low_rank = shrink_singular_values(coefficients - shift, regularization / penalty)
        coefficients = best_coefficients(dictionary, code - code_offset, shift.add_(low_rank))

        misfit = torch.vstack([data - projection @ code, code - dictionary @ coefficients])
        errors = shrink_columns(misfit + multiplier / penalty, 1 / penalty)
        misfit -= errors
        gap = low_rank - coefficients
        multiplier.add_(misfit, alpha=penalty)
        rank_multiplier.add_(gap, alpha=penalty)

        views, latent, copies = (m.abs().sum(dim=1).max() for m in (*misfit.split(heights), gap))
        if history.record(reconstruction=views, self_expression=latent, copies=copies) < TOLERANCE:
            break
    return coefficients, history


def nearest_orthonormal(matrix: torch.Tensor) -> torch.Tensor:
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    return left @ right


def best_code(
    projected: torch.Tensor,
    offset: torch.Tensor,
    coefficients: torch.Tensor,
    anchors: torch.Tensor | None,
    ridge: float,
) -> torch.Tensor:
    """The H that minimises ‖H - projected‖² + ‖HF - offset‖² + ridge ‖H‖², with F = I - SZ.

    S selects the anchors. Then FFᵀ is the identity plus a term in U = [S, Zᵀ], and Woodbury's
    identity leaves a system of twice as many unknowns as anchors.
    """
    identity = torch.eye(len(coefficients)).to(coefficients)
    if anchors is None:
        complement = identity - coefficients
        system = torch.addmm(identity, complement, complement.T, beta=1 + ridge)
        right_side = projected + offset @ complement.T
        return torch.cholesky_solve(right_side.T, torch.linalg.cholesky(system)).T

    scale = 2 + ridge
    right_side = (projected + offset).index_add(1, anchors, offset @ coefficients.T, alpha=-1)
    cross, gram = coefficients[:, anchors] - scale * identity, coefficients @ coefficients.T
    system = torch.vstack(
        [torch.hstack([identity, cross.T]), torch.hstack([cross, (1 - scale) * gram])]
    )
    along = torch.hstack([right_side[:, anchors], right_side @ coefficients.T])
    on_anchors, on_rows = torch.linalg.solve(system, along, left=False).chunk(2, dim=1)
    return (right_side - on_rows @ coefficients).index_add_(1, anchors, -on_anchors) / scale


def best_coefficients(
    dictionary: torch.Tensor, target: torch.Tensor, prior: torch.Tensor
) -> torch.Tensor:
    """The Z that minimises ‖AZ - target‖² + ‖Z - prior‖², by a system as small as the code."""
    system = dictionary @ dictionary.T
    system.diagonal().add_(1)
    return torch.addmm(prior, torch.linalg.solve(system, dictionary).T, target - dictionary @ prior)
