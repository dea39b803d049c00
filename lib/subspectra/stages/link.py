"""Must-links: which samples the user says belong together."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from subspectra.dataset import Dataset, Truth
from subspectra.errors import InputError
from subspectra.readers.options import DataOptions
from subspectra.readers.pairs import read_pairs
from subspectra.readers.truth import read_truth
from subspectra.record import Record
from subspectra.stages.features import Features


class Links(Record):
    groups: np.ndarray  # of the representatives; linked ones share a number
    linked: np.ndarray  # flags, among all samples, those with a link or a given label
    known: Truth | None  # the user's labels of the representatives, which name the clusters
    notes: tuple[str, ...]


def run(
    ingest: Dataset,
    features: Features,
    share: float,
    seed: int,
    pairs: str | np.ndarray | None = None,
    known: dict[str, Any] | Truth | None = None,
    encoding: str = "utf-8-sig",
    truth: Truth | None = None,
) -> Links:
    """`pairs` and `known` say what to read, or are given. `share` is drawn from `truth`."""
    if isinstance(pairs, str):
        pairs = read_pairs(pairs, ingest, encoding)
    if isinstance(known, dict):
        known = read_truth(DataOptions(**known))
    edges = [_checked(pairs, ingest.n_samples)]
    linked = np.zeros(ingest.n_samples, bool)
    for labels in (known and known.labels, truth and _drawn(truth, features, share, seed)):
        if isinstance(labels, np.ndarray):
            members = np.flatnonzero(labels)
            _, firsts, classes = np.unique(labels[members], return_index=True, return_inverse=True)
            edges.append(np.column_stack([members, members[firsts][classes]]))
    ends = np.concatenate(edges).T
    linked[ends] = True
    graph = sparse.coo_array((np.ones(ends.shape[1]), ends), shape=(ingest.n_samples,) * 2)
    groups = connected_components(graph, directed=False)[1][features.numbers]

    n_used = int(linked[features.numbers].sum())
    notes = [f"{n_used:,} of the fitted samples have must-links. Scores leave linked samples out."]
    if n_unused := int(linked.sum()) - n_used:
        notes.append(f"{n_unused:,} linked samples were not among those fitted, and bind nothing.")
    own = known and Truth(known.labels[features.numbers], known.names)
    return Links(np.unique(groups, return_inverse=True)[1], linked, own, tuple(notes))


def _checked(pairs: Any, n_samples: int) -> np.ndarray:
    if pairs is None or not np.size(pairs):
        return np.empty((0, 2), int)
    pairs = np.asarray(pairs)
    if (
        pairs.shape[1:] != (2,)
        or pairs.dtype.kind not in "iu"
        or not np.isin(pairs, range(n_samples)).all()
    ):
        raise InputError(f"must_link needs pairs × 2 sample numbers, from 0 to {n_samples - 1}.")
    return pairs.astype(int)


def _drawn(truth: Truth, features: Features, share: float, seed: int) -> np.ndarray:
    candidates = features.numbers[truth.labels[features.numbers] > 0]
    chosen = np.random.default_rng(seed).permutation(candidates)[: round(share * len(candidates))]
    labels = np.zeros_like(truth.labels)
    labels[chosen] = truth.labels[chosen]
    return labels
