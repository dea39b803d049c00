"""LT-MSC (Zhang et al., 2015), and TMSRL (Zhang et al., 2020), which adds must-links to it.

    min ‖[E_1; …; E_V]‖₂₁ + λ Σ_j ‖𝒰(j)‖*   s.t.  X_v = A_v U_v T + E_v

𝒰(j) unfolds the stacked U_v along axis j, and T gives each sample the column of its group.
In LT-MSC every sample is a group.
"""

from dataclasses import replace
from typing import Any

import numpy as np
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

MAX_PENALTY = 1e11
TOLERANCE = 1e-7  # on column lengths, which bound every entry and survive a change of basis
N_AXES = 3


def fit(problem: Problem, **settings: Any) -> Fitted:
    return fit_linked(replace(problem, groups=None), **settings)


def fit_linked(
    problem: Problem, regularization: float, anchors_above: int, n_anchors: int, **schedule: Any
) -> Fitted:
    task = SelfExpression.of(problem, anchors_above, n_anchors)
    groups = np.arange(len(problem.samples)) if problem.groups is None else problem.groups
    numbers = torch.from_numpy(np.unique(groups, return_inverse=True)[1]).to(task.views[0].device)
    coefficients, history = solve(
        task.views, task.dictionaries, numbers, regularization, Schedule(**schedule)
    )
    magnitudes = coefficients.abs_().sum(dim=0)
    if task.anchors is None:
        magnitudes = between_groups(magnitudes, numbers)[numbers]
    return task.fitted(magnitudes[:, numbers], history)


def between_groups(magnitudes: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
    """Samples × groups → groups × groups, so that linked samples get one label.

    A large group is rebuilt mostly from its own members, which would cut it off from the rest of
    its class. So it leans on another sample at least as much as that sample leans on it.
    """
    sizes = groups.bincount()
    means = magnitudes.new_zeros(len(sizes), len(sizes)).index_add_(0, groups, magnitudes)
    means /= sizes[:, None]
    return torch.where(sizes > 1, torch.maximum(means, means.T), means)


def solve(
    views: list[torch.Tensor],
    dictionaries: list[torch.Tensor],
    groups: torch.Tensor,
    regularization: float,
    schedule: Schedule,
) -> tuple[torch.Tensor, History]:
    """𝒰, as views × dictionary × groups. No update leaves the dictionaries' row space."""
    basis = row_space(dictionaries)
    dictionaries = [dictionary @ basis for dictionary in dictionaries]
    systems = [Ridge(dictionary) for dictionary in dictionaries]
    data, heights = torch.vstack(views), [len(view) for view in views]
    sizes = groups.bincount().to(data)

    tensor = data.new_zeros(len(views), basis.shape[1], len(sizes))
    pull = torch.zeros_like(tensor)  # Σ_j G_j, the sum of the low-rank copies
    copy_multipliers = [torch.zeros_like(tensor) for _ in range(N_AXES)]
    errors, multiplier = torch.zeros_like(data), torch.zeros_like(data)
    history = History()
    for penalty in schedule.penalties(MAX_PENALTY):
        for copy_multiplier in copy_multipliers:
            pull.sub_(copy_multiplier, alpha=1 / penalty)
        targets = data.new_zeros(len(data), len(sizes))
        targets.index_add_(1, groups, data - errors + multiplier / penalty)
        for view, target in enumerate(targets.split(heights)):
            right_side = torch.addmm(pull[view], dictionaries[view].T, target)
            tensor[view] = systems[view].solve(right_side, N_AXES, sizes)

        misfit = data - torch.vstack(list(map(torch.mm, dictionaries, tensor)))[:, groups]
        errors = shrink_columns(misfit + multiplier / penalty, 1 / penalty)
        misfit -= errors
        multiplier.add_(misfit, alpha=penalty)

        pull.zero_()
        widest_gap = 0.0
        for axis, copy_multiplier in enumerate(copy_multipliers):
            shifted = tensor.add(copy_multiplier, alpha=1 / penalty)
            copy = shrink_unfolding(shifted, axis, regularization / penalty)
            pull += copy
            gap = torch.sub(tensor, copy, out=shifted)
            copy_multiplier.add_(gap, alpha=penalty)
            widest_gap = max(widest_gap, float(column_lengths(gap).max()))

        residual = history.record(reconstruction=column_lengths(misfit).max(), copies=widest_gap)
        if residual < TOLERANCE:
            break
    return basis @ tensor, history


def shrink_unfolding(tensor: torch.Tensor, axis: int, threshold: float) -> torch.Tensor:
    moved = tensor.movedim(axis, 0)
    shrunk = shrink_singular_values(moved.flatten(1), threshold)
    return shrunk.unflatten(1, moved.shape[1:]).movedim(0, axis)
