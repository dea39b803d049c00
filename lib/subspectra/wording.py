"""Numbers as people read them."""

from collections.abc import Sequence

import numpy as np


def as_ranges(numbers: Sequence[int]) -> str:
    """Writes 1, 2, 3, 7 as "1–3, 7"."""
    ordered = np.sort(numbers)
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    return ", ".join(
        f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs if len(run)
    )
