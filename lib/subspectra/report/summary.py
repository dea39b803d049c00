"""`summary.csv`: a row for each dataset, run and seed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subspectra.export.tables import FORMULA_STARTS, write_table

if TYPE_CHECKING:
    from subspectra.metrics import Scores

SCORES = ("oa", "aa", "kappa", "nmi", "ari", "purity")
COLUMNS = (
    *("dataset", "run", "method", "seed", "n_samples", "n_clusters"),
    *SCORES,
    *("seconds", "peak_mb", "labels"),
)


def scored_facts(scores: "Scores", class_names: Sequence[str]) -> dict[str, Any]:
    """Scores as `run.json` states them."""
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


def write_summary(path: Path, manifests: Mapping[str, Mapping[str, Any]]) -> None:
    """`manifests` are by folder, relative to the summary's own."""
    rows = (
        {**run, **run.get("scores", {}), "labels": _usable(f"{folder}/{run['files'][0]}")}
        for folder, run in manifests.items()
    )
    write_table(path, COLUMNS, ([row.get(column) for column in COLUMNS] for row in rows))


def _usable(path: str) -> str:
    """Keeps a path from looking like a formula, in a way that leaves it a path."""
    return f"./{path}" if path.startswith(FORMULA_STARTS) else path
