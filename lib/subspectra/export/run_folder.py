"""Everything that is delivered for one run and seed."""

import functools
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from subspectra.cache import Cache
from subspectra.export.clusters import write_cluster_tables
from subspectra.export.labels import write_labels
from subspectra.manifest import withdraw, write_manifest
from subspectra.model import Model
from subspectra.report.summary import SCORES
from subspectra.review.edits_file import path_for, write_blank
from subspectra.stages.assign import Assigned
from subspectra.stages.describe import Profiles


def export_run(cache: Cache, task: Mapping[str, Any]) -> None:
    keys, folder = task["stages"], cache.folders.output / task["folder"]

    @functools.cache
    def record(stage: str) -> Any:
        return cache.get(keys[stage]) if stage in keys else None

    cache.ensure(keys["preview"])  # here, where runs work side by side, and not in the report
    clusters, choice, costs = record("cluster"), record("choose_k"), cache.costs(keys["distance"])
    facts = {
        "key": task["key"],
        **task["description"],
        "form": clusters.form,
        "n_fitted": len(clusters.labels),
        "views": list(record("features").widths),
        "details": clusters.details,
        "edits": path_for(folder, clusters.identity).name,
        "seconds": round(sum(cost["seconds"] for cost in costs.values()), 2),
        "peak_mb": round(max(cost["peak_mb"] for cost in costs.values())),
        "stage_seconds": {stage: round(cost["seconds"], 3) for stage, cost in costs.items()},
    }
    if choice and choice.scores:
        facts |= {"k_scores": choice.scores, "k_runners_up": choice.runners_up}
    if "evaluate" in keys:
        facts |= _scores(record("evaluate"), record("truth").names)
    model = Model.of(facts["method"], record)
    deliver(folder, facts, record("distance"), record("describe"), model)
    write_blank(folder, clusters.identity, clusters.n_clusters)


def deliver(
    folder: Path,
    facts: Mapping[str, Any],
    assigned: Assigned,
    profiles: Profiles,
    model: Model | None = None,
) -> None:
    withdraw(folder)
    files = write_labels(folder, assigned.data, assigned.legend)
    files += write_cluster_tables(folder, assigned.data, assigned.legend, profiles)
    if model:
        model.save(folder / "model.zarr")
        files.append(folder / "model.zarr")
    found = {
        "version": version("subspectra"),
        "n_samples": int(profiles.sizes.sum()),
        "n_clusters": len(assigned.legend.clusters),
        "unfamiliar_share": round(profiles.oddities.unfamiliar_share, 6),
        "notes": assigned.data.notes,
    }
    write_manifest(folder, {**facts, **found}, files)


def _scores(scores: Any, class_names: tuple[str, ...]) -> dict[str, Any]:
    if scores is None:
        return {}
    classes = zip(
        scores.classes, scores.matches, scores.class_accuracy, scores.confusion, strict=True
    )
    return {
        "scores": {name: round(getattr(scores, name), 6) for name in SCORES},
        "classes": [
            {
                "number": int(number),
                "name": class_names[number - 1],
                "n_samples": int(counts.sum()),
                "cluster": int(scores.clusters[match]) if match >= 0 else None,
                "accuracy": round(float(accuracy), 6),
            }
            for number, match, accuracy, counts in classes
        ],
    }
