"""CSMSC (Luo et al., 2018).

min Σ_v ‖E_v‖₂₁ + λ_C ‖C‖* + λ_D Σ_v ‖D_v‖²   s.t.  X_v = A_v (C + D_v) + E_v
"""

from typing import Any

import torch

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.multiview.algebra import Ridge, row_space
from subspectra.methods.multiview.expression import SelfExpression
from subspectra.methods.multiview.proximal import (
    column_lengths,
    shrink_columns,
    shrink_singular_values,
)
from subspectra.methods.multiview.schedule import History, Schedule

MAX_PENALTY = 1e6
TOLERANCE = 1e-7


class _ErrorsWoke(Exception):
    """The sparse errors became non-zero, and those leave the row space."""


def fit(
    problem: Problem,
    shared_regularization: float,
    specific_regularization: float,
    anchors_above: int,
    n_anchors: int,
    **schedule: Any,
) -> Fitted:
    task = SelfExpression.of(problem, anchors_above, n_anchors)
    weights = shared_regularization, specific_regularization
    shared, specific, history = solve(task.views, task.dictionaries, *weights, Schedule(**schedule))
    return task.fitted(specific.abs_().mean(dim=0).add_(shared.abs_()).div_(2), history)


def solve(
    views: list[torch.Tensor],
    dictionaries: list[torch.Tensor],
    shared_weight: float,
    specific_weight: float,
    schedule: Schedule,
) -> tuple[torch.Tensor, torch.Tensor, History]:
    """C and the stacked D_v.

    Their columns lie in the dictionaries' row space. While the sparse errors are zero, as on the
    published schedule, their rows lie in the views' row space, and iterations do not grow with N.
    """
    left, right = row_space(dictionaries), row_space(views)
    model = [dictionary @ left for dictionary in dictionaries], shared_weight, specific_weight
    try:
        shared, specific, history = _iterate([v @ right for v in views], right, *model, schedule)
        shared, specific = shared @ right.T, specific @ right.T
    except _ErrorsWoke:
        shared, specific, history = _iterate(views, None, *model, schedule)
    return left @ shared, left @ specific, history


def _iterate(
    views: list[torch.Tensor],
    basis: torch.Tensor | None,
    dictionaries: list[torch.Tensor],
    shared_weight: float,
    specific_weight: float,
    schedule: Schedule,
) -> tuple[torch.Tensor, torch.Tensor, History]:
    """The views' rows are coordinates in `basis`, if there is one."""
    data, dictionary = torch.vstack(views), torch.vstack(dictionaries)
    heights = [len(view) for view in views]
    shared_system, systems = Ridge(dictionary), [Ridge(own) for own in dictionaries]

    shared = data.new_zeros(dictionary.shape[1], data.shape[1])
    specific, rank_multiplier = shared.new_zeros(len(views), *shared.shape), shared.clone()
    errors, sparse_errors, multiplier, error_multiplier, shared_part = (
        torch.zeros_like(data) for _ in range(5)
    )
    history = History()
    for penalty in schedule.penalties(MAX_PENALTY):
        shifted = data + multiplier / penalty
        remainder = shifted - shared_part
        for view, target in enumerate((remainder - errors).split(heights)):
            right_side = dictionaries[view].T @ target
            specific[view] = systems[view].solve(right_side, 2 * specific_weight / penalty)
        specific_part = torch.vstack(list(map(torch.mm, dictionaries, specific)))
        errors = (remainder - specific_part + sparse_errors - error_multiplier / penalty) / 2
        proposed = (errors + error_multiplier / penalty).split(heights)
        sparse_errors = torch.vstack([_sparse(part, 1 / penalty, basis) for part in proposed])

        low_rank = shrink_singular_values(
            shared + rank_multiplier / penalty, shared_weight / penalty
        )
        right_side = dictionary.T @ (shifted - specific_part - errors)
        shared = shared_system.solve(right_side + low_rank - rank_multiplier / penalty, 1)
        shared_part = dictionary @ shared

        misfit = data - shared_part - specific_part
        multiplier += penalty * (misfit - errors)
        error_multiplier += penalty * (errors - sparse_errors)
        rank_multiplier += penalty * (shared - low_rank)
        history.record(squared_error=misfit.square().sum(), copies=(shared - low_rank).norm())
        if history.last_change("squared_error") < TOLERANCE:
            break
    return shared, specific, history


def _sparse(errors: torch.Tensor, threshold: float, basis: torch.Tensor | None) -> torch.Tensor:
    if basis is None:
        return shrink_columns(errors, threshold)
    if errors.norm() > threshold and column_lengths(errors @ basis.T).max() > threshold:
        raise _ErrorsWoke
    return torch.zeros_like(errors)
