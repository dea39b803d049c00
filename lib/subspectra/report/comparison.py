"""A dataset's runs side by side: a row for each over its seeds, and a k-means baseline for all."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from subspectra.export.options import Presentation
from subspectra.report import trust
from subspectra.report.charts import Chart, Heat
from subspectra.report.exhibits import Stored
from subspectra.report.summary import SCORES
from subspectra.settings import DatasetSettings

BASELINE = "k-means baseline"
LABEL_FREE = ("stability", "agreement", "coherence")
MEASURES = (*SCORES, *LABEL_FREE, "seconds", "peak_mb")
GIVEN_LABELS = ("known_labels", "must_link")
NOT_THE_DATA = {"n_clusters", *GIVEN_LABELS, *Presentation.model_fields}
UNSTABLE_BELOW = 0.7
CLEARLY_WORSE_BY = 0.01
MAX_RUNS_IN_MATRIX = 30

Facts = Mapping[str, Any]  # a seed's `run.json`, with its "folder"
Item = TypeVar("Item")


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float | None = None  # over seeds, if there are several

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        return cls(float(np.mean(values)), float(np.std(values)) if len(values) > 1 else None)


@dataclass(eq=False)
class Row:
    name: str
    seeds: Sequence[Facts]
    typical: Facts  # the seed that agrees best with the others; the truth plays no part
    labels: trust.Sampled
    measures: dict[str, Spread]
    is_added: bool = False  # a baseline that the config does not have
    baseline: "Row | None" = None
    best_at: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, name: str, seeds: Sequence[Facts], output: Path, is_added: bool = False) -> "Row":
        labels = "baseline" if is_added else "labels"
        sampled = [Stored(output / seed["folder"]).sampled(labels) for seed in seeds]
        stability, typical = trust.stability(sampled)
        values = [{**seed, **seed.get("scores", {})} for seed in seeds]
        measures = {
            measure: Spread.of(known)
            for measure in (*SCORES, "coherence", "seconds")
            if (known := [v[measure] for v in values if v.get(measure) is not None])
        }
        if stability is not None:
            measures["stability"] = Spread(stability)
        if not is_added:
            measures["peak_mb"] = Spread(max(seed["peak_mb"] for seed in seeds))
        return cls(name, seeds, seeds[typical], sampled[typical], measures, is_added)

    @property
    def method(self) -> str:
        refinement = self.typical["run_settings"]["refine"]
        return self.typical["method"] + f" + {refinement}" * (refinement != "none")

    @property
    def flags(self) -> list[str]:
        """Each way in which the truth, or someone's knowledge of it, shaped the labels."""
        given = [key for key in GIVEN_LABELS if "link" in self.typical.get("stage_seconds", {})]
        given = [key for key in given if key in self.typical["dataset_settings"]]
        edited = any(seed.get("regrouped") and "scores" in seed for seed in self.seeds)
        return [*self.typical["used_truth"], *given, *["merged or split by hand"] * edited]

    @property
    def swept(self) -> tuple[str, dict[str, str]]:
        """The name in the config, and the swept keys' values."""
        base, *parts = re.split(r"@([a-z_]+(?:\.\w+)*)=", self.name)
        return base, dict(zip(parts[::2], parts[1::2], strict=True))

    @property
    def warnings(self) -> list[str]:
        seeds_of: dict[str, list[int]] = defaultdict(list)
        for seed in self.seeds:
            unapplied = [note for note in seed["notes"] if note.startswith("edits-")]
            for warning in (*seed["warnings"], *unapplied):
                seeds_of[warning].append(seed["seed"])
        found = [
            text if len(seeds) == len(self.seeds) else f"Seed {', '.join(map(str, seeds))}: {text}"
            for text, seeds in seeds_of.items()
        ]
        if (stability := self.measures.get("stability")) and stability.mean < UNSTABLE_BELOW:
            found.append(
                f"The seeds give quite different clusters (stability {stability.mean:.2f}). "
                "Do not rely on the details of any one."
            )
        own, plain = self.measures.get("oa"), self.baseline and self.baseline.measures.get("oa")
        if own and plain and own.mean < plain.mean - CLEARLY_WORSE_BY:
            found.append(
                f"This run matches the truth less well than k-means does: its accuracy is "
                f"{own.mean:.3f}, against {plain.mean:.3f}."
            )
        return found


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Any, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def compare(seeds: Sequence[Facts], output: Path) -> tuple[list[Row], Chart | None]:
    """The rows of one dataset, those on the same data together, and a chart of how they agree."""
    rows = [Row.of(name, own, output) for name, own in grouped(seeds, lambda s: s["run"]).items()]
    rows += _baselines(rows, output)
    chart = None
    by_data = grouped(rows, _data_of).values()
    for alike in by_data:
        matrix = trust.agreement_matrix([row.labels for row in alike])
        for row, value in zip(
            alike, trust.consensus(matrix, [r.method for r in alike]), strict=True
        ):
            if value is not None:
                row.measures["agreement"] = Spread(value)
        if not chart and 2 < len(alike) <= MAX_RUNS_IN_MATRIX:
            chart = _agreement_chart([row.name for row in alike], matrix)
    # Only runs that faced the same data with the same help compete.
    for rivals in grouped(rows, lambda row: (_data_of(row), *row.flags)).values():
        for score in SCORES:
            means = {
                row: round(row.measures[score].mean, 3) for row in rivals if score in row.measures
            }
            for row, mean in means.items():
                if min(means.values()) < mean == max(means.values()):
                    row.best_at.add(score)
    return [row for alike in by_data for row in alike], chart


def uses_sure(facts: Facts) -> bool:
    return "sure" in (facts["method"], facts["run_settings"]["complete"])


def _data_of(row: Row) -> str:
    settings = row.typical["dataset_settings"]
    return json.dumps({key: value for key, value in settings.items() if key not in NOT_THE_DATA})


def _task_of(row: Row) -> tuple[str, tuple[str, ...]]:
    """The data, and in words what else a run and its baseline must share."""
    settings = row.typical["run_settings"]
    limits = {
        "labelled only": settings["labelled_only"],
        "whole only": settings["complete"] == "none",
    }
    return _data_of(row), (f"k = {row.typical['n_clusters_asked']}", *filter(limits.get, limits))


def _baselines(rows: Sequence[Row], output: Path) -> list[Row]:
    """Gives each row its baseline, and returns those that had to be added."""
    added = []
    for alike in grouped(rows, _task_of).values():
        baseline = next((row for row in alike if row.method == "kmeans"), None)
        if not baseline:
            # Views that SURE completed would lend the baseline that method's work.
            source = min(alike, key=lambda row: uses_sure(row.typical))
            swept = source.swept[1].items()
            of_data = [
                f"@{k}={v}" for k, v in swept if k.split(".")[0] in DatasetSettings.model_fields
            ]
            seeds = [_as_run(seed) for seed in source.seeds]
            added.append(baseline := Row.of(BASELINE + "".join(of_data), seeds, output, True))
        for row in alike:
            row.baseline = None if row.method == "kmeans" else baseline
    repeats = Counter(row.name for row in added)
    for row in added:
        if repeats[row.name] > 1:
            row.name += f" ({', '.join(_task_of(row)[1])})"
    return added


def _as_run(seed: Facts) -> Facts:
    """The baseline that was computed beside a run, described as a run is."""
    shared = ("folder", "seed", "n_samples", "n_clusters_asked", "dataset_settings")
    return {
        **{key: seed[key] for key in shared},
        **seed["baseline"],
        "method": "kmeans",
        "run_settings": seed["run_settings"] | {"refine": "none"},
        "used_truth": [use for use in seed["used_truth"] if use != "links_from_truth"],
    }


def _agreement_chart(names: Sequence[str], matrix: np.ndarray) -> Chart:
    texts = [[f"{value:.2f}" if np.isfinite(value) else "" for value in row] for row in matrix]
    numbers = [str(number) for number in range(1, len(names) + 1)]
    rows = [f"{number}: {name}" for number, name in zip(numbers, names, strict=True)]
    heat = Heat(np.nan_to_num(matrix).clip(0, 1), "ARI", rows, numbers, texts)
    caption = "The adjusted Rand index of each pair: 1 is the same clusters, and 0 is chance."
    return Chart("agreement", "Agreement between runs", caption, "", "", heat=heat)
