"""Carrying out the analyst's edits on a classifier, without fitting the method again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.errors import SettingsError
from subspectra.export.palette import palette
from subspectra.partition.kmeans import kmeans
from subspectra.partition.nearest import CONFIDENCE, LABEL, Nearest
from subspectra.partition.numbering import cluster_numbers
from subspectra.review.legend import Entry, Legend

Edit = Mapping[str, Any]


class Edited(Step):
    """`Nearest`, then a further one within each split cluster, then new numbers."""

    nearest: Nearest
    numbers: np.ndarray  # the new number for each of its labels
    splits: dict[int, tuple[Nearest, np.ndarray]]  # label → its parts, and their new numbers

    def n_outputs(self, n_inputs: int) -> int:
        return 2

    def transform(self, block: Block) -> np.ndarray:
        assigned = self.nearest.transform(block)
        labels = assigned[..., LABEL].astype(np.intp)
        assigned[..., LABEL] = self.numbers[labels]
        for label, (parts, numbers) in self.splits.items():
            members = labels == label
            within = parts.assign(block.values[members])
            assigned[members, LABEL] = numbers[within[:, LABEL].astype(np.intp) - 1]
            assigned[members, CONFIDENCE] = np.minimum(
                assigned[members, CONFIDENCE], within[:, CONFIDENCE]
            )
        return assigned


def edit(
    nearest: Nearest,
    edits: Sequence[Edit],
    members: Callable[[int], tuple[np.ndarray, np.ndarray]],
    names: Mapping[str, str],
) -> tuple[Step, Legend]:
    """`members` gives the features and coarse spectra of the representatives in a cluster, and
    `names` are those that clusters have unless an edit gives another.

    Clusters keep their numbers. A split cluster's first part keeps it too, and the other parts
    take the numbers after the last cluster.
    """
    n_clusters = len(nearest.starts) - 1
    numbers = {str(number): number for number in range(1, n_clusters + 1)}
    by_cluster = _by_cluster(edits)
    parts = {}
    for cluster in list(numbers):
        if count := by_cluster.get(cluster, {}).get("split_into"):
            parts[cluster] = [cluster + letter for letter in ascii_lowercase[:count]]
            numbers[parts[cluster][0]] = numbers.pop(cluster)
            for part in parts[cluster][1:]:
                numbers[part] = max(numbers.values()) + 1
    _check(by_cluster, numbers, parts)

    final = {cluster: numbers[_merged(cluster, by_cluster)] for cluster in numbers}
    colours = palette(max(numbers.values()))
    entries = [
        _entry(cluster, number, colours[number - 1], by_cluster, names)
        for cluster, number in sorted(numbers.items(), key=lambda item: item[1])
        if final[cluster] == number
    ]
    if not parts and final == numbers:
        return nearest, Legend(tuple(entries))

    # Merged clusters become one, so that the border between them costs no confidence.
    groups = [final.get(str(number), -number) for number in range(1, n_clusters + 1)]
    distinct, group_of = np.unique(groups, return_inverse=True)
    regrouped = Nearest.fit(
        nearest.prototypes, np.repeat(group_of, np.diff(nearest.starts)), nearest.trust
    )
    splits = {
        int(group_of[int(cluster) - 1]) + 1: (
            _split(cluster, *members(int(cluster)), len(its_parts)),
            np.array([final[name] for name in its_parts]),
        )
        for cluster, its_parts in parts.items()
    }
    regrouped = replace(regrouped, origin=regrouped.origin + nearest.origin)
    return Edited(regrouped, np.r_[0, distinct], splits), Legend(tuple(entries))


def _by_cluster(edits: Sequence[Edit]) -> dict[str, Edit]:
    found: dict[str, Edit] = {}
    for row in edits:
        if found.setdefault(row["cluster"], row) is not row:
            raise SettingsError(f"The edits have two rows for cluster {row['cluster']}. Keep one.")
    return found


def _check(
    by_cluster: Mapping[str, Edit], numbers: Mapping[str, int], parts: Mapping[str, list[str]]
) -> None:
    for cluster, row in by_cluster.items():
        named = [row["merge_into"]] if row["merge_into"] else []
        named += [] if cluster in parts and not named else [cluster]
        if unknown := [name for name in named if name not in numbers]:
            raise SettingsError(
                f"The edits name cluster {unknown[0]}, which is split or does not exist. "
                f"Choose from: {', '.join(numbers)}."
            )
        if row["split_into"] and cluster not in parts:
            raise SettingsError(
                f"The edits split {cluster}, which is a part. Split {cluster[:-1]} into more."
            )


def _merged(cluster: str, by_cluster: Mapping[str, Edit]) -> str:
    path = [cluster]
    while (target := by_cluster.get(path[-1], {}).get("merge_into")) and target != path[-1]:
        if target in path:
            raise SettingsError(
                f"The edits merge {' into '.join([*path, target])}, in a circle. Clear one cell."
            )
        path.append(target)
    return path[-1]


def _entry(
    cluster: str, number: int, colour: str, by_cluster: Mapping[str, Edit], names: Mapping[str, str]
) -> Entry:
    """A part without a name of its own takes its whole cluster's, with its letter."""
    own, whole = (by_cluster.get(key, {}) for key in (cluster, cluster.rstrip(ascii_lowercase)))
    inherited = whole.get("name") and f"{whole['name']} {cluster[-1]}"
    if cluster.endswith("a"):
        colour = whole.get("colour") or colour
    name = own.get("name") or inherited or names.get(cluster) or f"Cluster {cluster}"
    return Entry(number, cluster, name, own.get("colour") or colour)


def _split(cluster: str, samples: np.ndarray, coarse: np.ndarray, count: int) -> Nearest:
    labels, centres = kmeans(samples, count, np.random.default_rng(0))
    if len(centres) < count:
        raise SettingsError(
            f"Cluster {cluster} has too few distinct samples for {count} parts. Lower split_into."
        )
    return Nearest.fit(centres, cluster_numbers(labels, coarse, count))
