"""`summary.csv`: a row for each dataset, run and seed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from subspectra.export.tables import FORMULA_STARTS, write_table

SCORES = ("oa", "aa", "kappa", "nmi", "ari", "purity")
COLUMNS = (
    *("dataset", "run", "method", "seed", "n_samples", "n_clusters"),
    *SCORES,
    *("seconds", "peak_mb", "labels"),
)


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
