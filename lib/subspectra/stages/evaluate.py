"""Scores against the truth, over the samples that have both a label and a cluster."""

from subspectra.dataset import Dataset, Truth
from subspectra.metrics import Scores, score
from subspectra.partition.nearest import labels_of


def run(assign: Dataset, truth: Truth) -> Scores | None:
    labels = labels_of(assign)
    scored = (truth.labels > 0) & (labels > 0)
    return score(truth.labels[scored], labels[scored]) if scored.any() else None
