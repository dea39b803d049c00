"""Scores against the truth, over the samples that have both a label and a cluster."""

from typing import TYPE_CHECKING

from subspectra.dataset import Truth
from subspectra.metrics import Scores, score
from subspectra.partition.nearest import labels_of
from subspectra.stages.assign import Assigned

if TYPE_CHECKING:
    from subspectra.stages.link import Links


def run(assigned: Assigned, truth: Truth, link: "Links | None" = None) -> Scores | None:
    labels = labels_of(assigned.data)
    scored = (truth.labels > 0) & (labels > 0)
    if link:
        scored &= ~link.linked
    return score(truth.labels[scored], labels[scored]) if scored.any() else None
