"""Completion on a scene, and how its time grows. FOLDER holds scenes/.

python benchmarks/incomplete.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from timing import seconds

import subspectra

SEEDS = range(3)


def muufl(root: Path) -> None:
    cube, lidar, truth = (
        np.load(root / "scenes" / "muufl_90x90" / f"{name}.npy")
        for name in ("cube", "lidar", "truth")
    )
    rows, cols = np.indices(truth.shape)
    halves = {"north": rows < 45, "south": rows >= 45, "west": cols < 45, "east": cols >= 45}
    halves["scattered"] = np.random.default_rng(0).random(truth.shape) < 0.5
    cases = {"spectra alone": [cube], "all LiDAR": [cube, lidar]}
    cases |= {
        f"{k} masked": [cube, np.where(h[..., None], np.nan, lidar)] for k, h in halves.items()
    }
    for name, views in cases.items():
        results = [subspectra.cluster(views, 8, "auto", seed, truth=truth) for seed in SEEDS]
        accuracy = np.mean([result.scores.oa for result in results])
        print(
            f"{name}: {accuracy:.3f}, {min(r.labels.astype(bool).mean() for r in results):.0%} mapped"
        )


def growth() -> None:
    """With both faults. SURE trains for 2 epochs, so that inference is not hidden."""
    rng, damage = np.random.default_rng(0), {"missing": 0.5, "unaligned": 0.5}
    for method, fit in {"kmeans": {}, "sure": {"epochs": 2}}.items():
        for n_samples in (500, 20_000, 200_000):  # the first pays for imports
            classes = rng.integers(10, size=n_samples)
            views = [
                rng.normal(size=(10, width))[classes] + rng.normal(0, 0.5, (n_samples, width))
                for width in (20, 40)
            ]
            taken = seconds(
                lambda: subspectra.cluster(views, 10, method, simulate=damage, fit=fit)  # noqa: B023
            )
            print(f"{method}, {n_samples:,} samples: {taken:.1f} s")


if __name__ == "__main__":
    muufl(Path(sys.argv[1]))
    growth()
