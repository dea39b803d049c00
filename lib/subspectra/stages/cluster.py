"""A method's outcome → numbered clusters of the representatives, and the steps that extend them."""

from typing import Any

import numpy as np

from subspectra.blocks import Step
from subspectra.dataset import Dataset, View
from subspectra.partition.nearest import LABEL, Nearest
from subspectra.partition.numbering import numbers_by_brightness
from subspectra.record import Record
from subspectra.stages.features import Features
from subspectra.stages.fit import Fit


class Clusters(Record):
    n_clusters: int
    labels: np.ndarray  # of the representatives, from 0
    classifier: tuple[Step, ...]  # from joined features to an assignment
    form: str
    details: dict[str, Any]
    notes: tuple[str, ...]


def run(features: Features, fit: Fit, seed: int) -> Clusters:
    outcome = fit.outcome
    given, notes = outcome.labels, outcome.notes
    if outcome.affinity is not None:
        from subspectra.partition.spectral import spectral_clustering

        rng = np.random.default_rng(seed)
        given, more = spectral_clustering(outcome.affinity, fit.n_clusters, rng, outcome.rounding)
        notes += more
    assert given is not None, "a method gives an affinity or labels"

    representatives = Dataset({"features": View(features.samples)})
    samples = np.asarray(representatives.joined(outcome.metric).first.values)
    if outcome.prototypes is None:
        prototypes, labels = samples, given.copy()
    else:
        prototypes, labels = outcome.prototypes, np.full(len(samples), -1)
    placed = given >= 0
    nearest = Nearest.fit(prototypes[placed], given[placed])
    labels[labels < 0] = np.unique(given[placed])[
        nearest.assign(samples[labels < 0])[:, LABEL].astype(int) - 1
    ]

    numbers = numbers_by_brightness(labels, features.brightness, given.max() + 1)
    placed &= numbers[given] >= 0
    n_found = int(numbers.max()) + 1
    if n_found < fit.n_clusters:
        notes += (f"Only {n_found} of {fit.n_clusters} clusters have members.",)
    classifier = (*outcome.metric, Nearest.fit(prototypes[placed], numbers[given[placed]]))
    form = outcome.form or ("exact" if features.exact else "linear-time")
    return Clusters(n_found, numbers[labels], classifier, form, outcome.details, notes)
