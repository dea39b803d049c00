"""The rule that gives clusters their numbers."""

import numpy as np


def numbers_by_brightness(labels: np.ndarray, brightness: np.ndarray, n_labels: int) -> np.ndarray:
    """A new number for each old label, from 0, dark to bright. Empty clusters get -1."""
    sizes = np.bincount(labels, minlength=n_labels)
    found = np.flatnonzero(sizes)
    means = np.bincount(labels, brightness)[found] / sizes[found]
    numbers = np.full(len(sizes), -1)
    numbers[found[np.argsort(means, kind="stable")]] = np.arange(len(found))
    return numbers
