"""How well stability, agreement and coherence predict accuracy, on the two suites.

    OMP_NUM_THREADS=1 python benchmarks/report_trust.py DATA

DATA holds scenes/ and multiview/. Each data set is clustered by six runs with three seeds and the
true k. The measures are the report's own, and are compared with OA within each data set.
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from multiview import SUITE as TABLES
from multiview import Labelled
from scenes import SUITE as SCENES
from scipy.stats import spearmanr

from subspectra.dataset import Dataset, Truth
from subspectra.in_memory import Records, computed
from subspectra.partition.nearest import labels_of
from subspectra.readers.arrays import as_dataset, as_truth
from subspectra.report import trust
from subspectra.report.probe import Probe

SEEDS = range(3)
SHARED = [{"method": name} for name in ("auto", "kmeans", "spectral", "egcsc")]
RUNS = {
    "scenes": [*SHARED, {"method": "ekgcsc"}, {"method": "auto", "smoothing": 0}],
    "multi-view": [*SHARED, {"method": "ekgcsc"}, {"method": "csmsc"}],
}
MEASURES = ("stability", "agreement", "coherence")


def suite(root: Path, kind: str) -> Iterator[tuple[str, Dataset, Truth]]:
    if kind == "scenes":
        for name, scene in SCENES.items():
            data, truth = scene.load(root / "scenes")
            yield name, computed(data), truth
    else:
        for name in TABLES:
            table = Labelled.named(root, name).shuffled(0)
            yield name, (data := as_dataset(table.views)), as_truth(table.classes, data)


def measured(data: Dataset, truth: Truth, runs: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    """Each measure and the OA, with a value for each run."""
    n_clusters, probe = len(np.unique(truth.labels[truth.labels > 0])), Probe.of(data)
    columns: dict[str, list[float | None]] = {"oa": [], "stability": [], "coherence": []}
    typical = []
    for run in runs:
        seeds = [Records.of_run(data, {"n_clusters": n_clusters, **run}, s, truth) for s in SEEDS]
        labels = [labels_of(seed["assign"].data)[probe.numbers] for seed in seeds]
        sampled = [trust.Sampled(probe.numbers, own) for own in labels]
        stability, place = trust.stability(sampled)
        typical.append(sampled[place])
        coherences = np.array([trust.coherence(own, probe.pairs) for own in labels], float)
        columns["oa"].append(np.mean([seed["evaluate"].oa for seed in seeds]))
        columns["stability"].append(stability)
        columns["coherence"].append(coherences.mean())
    matrix = trust.agreement_matrix(typical)
    columns["agreement"] = trust.consensus(matrix, [run["method"] for run in runs])
    return {name: np.array(values, float) for name, values in columns.items()}


def summarise(kind: str, found: list[Mapping[str, np.ndarray]]) -> None:
    chance, best = (np.mean([pick(f["oa"]) for f in found]) for pick in (np.mean, np.max))
    print(f"{kind}: a run picked at random has OA {chance:.3f}, and the best {best:.3f}")
    for name in MEASURES:
        if np.isnan(found[0][name]).all():
            continue
        # A measure that ties all runs orders nothing.
        ranks = np.nan_to_num([spearmanr(f[name].round(3), f["oa"]).statistic for f in found])
        picked = [f["oa"][f[name].round(3) == f[name].round(3).max()].mean() for f in found]
        print(
            f"  {name}: mean rank correlation {ranks.mean():.2f} "
            f"({ranks.min():.2f} to {ranks.max():.2f}); its pick has OA {np.mean(picked):.3f}"
        )


if __name__ == "__main__":
    for kind, runs in RUNS.items():
        found = []
        for name, data, truth in suite(Path(sys.argv[1]), kind):
            found.append(measured(data, truth, runs))
            print(name, {key: row.round(3).tolist() for key, row in found[-1].items()}, flush=True)
        summarise(kind, found)
