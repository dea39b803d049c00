"""Everything that is delivered for one run and seed."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from subspectra.cache import Cache
from subspectra.export.labels import write_labels
from subspectra.manifest import withdraw, write_manifest
from subspectra.report.summary import SCORES


def export_run(cache: Cache, task: Mapping[str, Any]) -> None:
    keys, folder = task["stages"], cache.folders.output / task["folder"]
    assignment, features, clusters, profiles = (
        cache.get(keys[stage]) for stage in ("assign", "features", "cluster", "describe")
    )
    cache.ensure(keys["preview"])  # here, where runs work side by side, and not in the report
    costs = cache.costs(keys["assign"])
    facts = {
        "key": task["key"],
        "version": version("subspectra"),
        **task["description"],
        "n_samples": features.n_selected,
        "n_clusters": clusters.n_clusters,
        "form": clusters.form,
        "details": clusters.details,
        "n_fitted": len(features.numbers),
        "notes": assignment.notes + clusters.notes,
        "seconds": round(sum(cost["seconds"] for cost in costs.values()), 2),
        "peak_mb": round(max(cost["peak_mb"] for cost in costs.values())),
        "stage_seconds": {stage: round(cost["seconds"], 3) for stage, cost in costs.items()},
    }
    if "evaluate" in keys:
        facts |= _scores(cache.get(keys["evaluate"]), cache.get(keys["truth"]).names)
    withdraw(folder)
    write_manifest(folder, facts, write_labels(folder, assignment, profiles.sizes))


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
