"""The growing penalty of an augmented Lagrangian, and the history of a solver's residuals."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isfinite

import torch

from subspectra.errors import SolverError


@dataclass(frozen=True)
class Schedule:
    """Part of the model: the published schedules stop short of the minimiser, which regularises."""

    first_penalty: float
    penalty_growth: float
    max_iterations: int

    def penalties(self, limit: float) -> Iterator[float]:
        penalty = self.first_penalty
        for _ in range(self.max_iterations):
            yield penalty
            penalty = min(penalty * self.penalty_growth, limit)


class History:
    """Named measures of progress, with a value for each iteration."""

    def __init__(self) -> None:
        self.values: dict[str, list[float]] = {}

    def record(self, **measures: torch.Tensor | float) -> float:
        """Returns the largest of them."""
        for name, measure in measures.items():
            if not isfinite(measure):
                raise SolverError(f"The solver's {name} is not finite. Use milder fit settings.")
            self.values.setdefault(name, []).append(float(measure))
        return max(map(float, measures.values()))

    def last_change(self, name: str) -> float:
        values = self.values[name]
        return abs(values[-1] - values[-2]) if len(values) > 1 else float("inf")
