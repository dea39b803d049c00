"""What a method's `fit` function is given, and what it returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from subspectra.record import Record

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Problem:
    samples: np.ndarray  # representatives × features, float32, with the views side by side
    widths: tuple[int, ...]  # how many of those features each view has
    n_clusters: int
    graph: "csr_array | None"
    rng: np.random.Generator
    device: str


class Fitted(Record):
    """Either an affinity between the samples, to be cut, or their labels from 0.

    Other samples take the cluster of the nearest representative or, if `centres` has a row for
    each label, of the nearest centre.
    """

    affinity: "csr_array | None" = None
    labels: np.ndarray | None = None
    centres: np.ndarray | None = None
    notes: tuple[str, ...] = ()
