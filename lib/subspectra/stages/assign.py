"""A label and a confidence for every sample, after the analyst's edits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from subspectra.blocks import Step
from subspectra.dataset import Dataset, Truth, through
from subspectra.partition.nearest import Nearest
from subspectra.record import Record
from subspectra.review.editing import Edit, edit
from subspectra.review.legend import Legend
from subspectra.stages.clean import Cleaned
from subspectra.stages.cluster import Clusters
from subspectra.stages.features import Features
from subspectra.stages.reduce import Mapped, latest

if TYPE_CHECKING:
    from subspectra.stages.link import Links


class Assigned(Record):
    steps: tuple[Step, ...]  # what this stage did
    data: Dataset  # one view, whose columns begin with LABEL and CONFIDENCE
    legend: Legend


def run(
    ingest: Dataset,
    clean: Cleaned,
    features: Features,
    cluster: Clusters,
    edits: Mapping[str, Sequence[Edit]],
    reduce: Mapped | None = None,
    smooth: Mapped | None = None,
    link: "Links | None" = None,
) -> Assigned:
    """`edits` are by the id of the clustering that they were made for."""
    *metric, nearest = cluster.classifier
    assert isinstance(nearest, Nearest)

    def members(number: int) -> tuple[np.ndarray, np.ndarray]:
        own = cluster.labels == number - 1
        return through(metric, features.samples[own]), features.coarse[own]

    names = _names(cluster.labels, link.known) if link and link.known else {}
    classifier, legend = edit(nearest, edits.get(cluster.identity, ()), members, names)
    notes = (
        (link.notes if link else ())
        + cluster.notes
        + tuple(
            "Your edits were applied."
            if identity == cluster.identity
            else f"edits-{identity}.csv was made for another clustering, and was not applied."
            for identity in edits
        )
    )
    data = features.applied_to(latest(ingest, clean, reduce, smooth))
    steps = (*metric, classifier)
    return Assigned(steps, replace(data.joined(steps), notes=data.notes + notes), legend)


def _names(labels: np.ndarray, known: Truth) -> dict[str, str]:
    """Name each cluster that has known members after the class that most of them have."""
    votes = np.zeros((labels.max() + 1, len(known.names) + 1), int)
    np.add.at(votes, (labels, known.labels), 1)
    return {
        str(number): known.names[counts.argmax()]
        for number, counts in enumerate(votes[:, 1:], 1)
        if counts.any()
    }
