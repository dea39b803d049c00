"""Views that lie side by side in one array."""

from collections.abc import Sequence

import numpy as np


def split_views(joined: np.ndarray, widths: Sequence[int]) -> list[np.ndarray]:
    return np.split(joined, np.cumsum(widths)[:-1], axis=-1)
