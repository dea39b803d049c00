"""A map without specks."""

from dataclasses import replace

from subspectra.review.filters import Filter, Majority, Sieve
from subspectra.stages.assign import Assigned


def run(assign: Assigned, majority_filter: int, min_patch_size: int) -> Assigned:
    wanted = {
        f"A {majority_filter} × {majority_filter} majority filter was applied.": Majority(
            majority_filter
        ),
        f"Patches under {min_patch_size} pixels joined their surroundings.": Sieve(min_patch_size),
    }
    filters: dict[str, Filter] = {note: step for note, step in wanted.items() if step.size > 1}
    steps = tuple(filters.values())
    data = replace(assign.data.joined(steps), notes=(*assign.data.notes, *filters))
    return Assigned(steps, data, assign.legend)
