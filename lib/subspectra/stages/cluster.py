"""A method's outcome → numbered clusters of the representatives, and the step that extends them."""

from dataclasses import replace

import numpy as np

from subspectra.partition.nearest import LABEL, Nearest
from subspectra.partition.numbering import numbers_by_brightness
from subspectra.record import Record
from subspectra.stages.features import Features
from subspectra.stages.fit import Fit


class Clusters(Record):
    labels: np.ndarray  # of the representatives, from 0
    classifier: Nearest
    notes: tuple[str, ...]

    @property
    def n_clusters(self) -> int:
        return self.classifier.n_clusters


def run(features: Features, fit: Fit, seed: int) -> Clusters:
    outcome = fit.outcome
    if outcome.affinity is not None:
        from subspectra.partition.spectral import spectral_clustering

        rng = np.random.default_rng(seed)
        labels, notes = spectral_clustering(outcome.affinity, fit.n_clusters, rng)
        outcome = replace(outcome, labels=labels, notes=outcome.notes + notes)
    assert outcome.labels is not None, "a method gives an affinity or labels"

    placed = outcome.labels >= 0
    numbers = numbers_by_brightness(outcome.labels[placed], features.brightness[placed])
    labels = numbers[outcome.labels]
    if outcome.centres is None:
        classifier = Nearest.fit(features.samples[placed], labels[placed])
    else:
        found = np.flatnonzero(numbers >= 0)
        classifier = Nearest.fit(outcome.centres[found], numbers[found])
    labels[~placed] = classifier.assign(features.samples[~placed])[:, LABEL] - 1

    notes = outcome.notes
    if classifier.n_clusters < fit.n_clusters:
        notes += (f"Only {classifier.n_clusters} of {fit.n_clusters} clusters have members.",)
    return Clusters(labels, classifier, notes)
