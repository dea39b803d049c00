"""The number of clusters, where the user does not give it."""

import numpy as np

from subspectra.dataset import Truth
from subspectra.errors import InputError
from subspectra.record import Record
from subspectra.stages.features import Features


class Choice(Record):
    n_clusters: int


def run(features: Features, truth: Truth) -> Choice:
    n_classes = np.count_nonzero(np.bincount(truth.labels[features.selected])[1:])
    if not n_classes:
        raise InputError("The truth labels no valid sample. Give n_clusters as a number.")
    return Choice(int(n_classes))
