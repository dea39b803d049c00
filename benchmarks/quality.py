"""How good the maps are.

    python benchmarks/quality.py DATA [CHECK...]

DATA holds the `scenes` and `formats` folders. Without CHECK, all are run.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scenes import POTSDAM, SUITE

import subspectra
from subspectra import score
from subspectra.dataset import Dataset, Grid, Tile, View

DATA = Path(sys.argv[1])
SEEDS = range(3)
NEON_BAD_NM = [[0, 400], [1340, 1445], [1790, 1955], [2450, 2600]]


@cache
def suite() -> dict[str, tuple[np.ndarray, np.ndarray, int]]:
    return {name: (*s.arrays(DATA / "scenes"), s.n_clusters) for name, s in SUITE.items()}


def cube_of(name: str) -> np.ndarray:
    data = subspectra.read(DATA / "formats" / name)
    return np.asarray(data.first.values).reshape(*data.shapes[0], -1)


def show(title: str, values: Iterable[float], mean: bool = True) -> None:
    values = list(values)
    cells = [f"{value:.3f}" for value in values + [np.mean(values)] * mean]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def accuracies(
    change: Callable[..., tuple[np.ndarray, np.ndarray]] = lambda *both: both,
    names: Iterable[str] = SUITE,
    **settings: Any,
) -> np.ndarray:
    """Scenes × seeds."""
    found = []
    for name in names:
        cube, truth, k = suite()[name]
        cube, truth = change(cube, truth)
        runs = (subspectra.cluster(cube, k, random_state=s, truth=truth, **settings) for s in SEEDS)
        found.append([run.scores.oa for run in runs])
    return np.array(found)


def noisy(cube: np.ndarray, share: float) -> np.ndarray:
    return cube + np.random.default_rng(0).normal(0, share * np.abs(cube).mean(), cube.shape)


def accuracy() -> None:
    found = accuracies()
    show("auto", found.mean(axis=1))
    show("its standard deviation between seeds", found.std(axis=1))
    show("auto, smoothing: 0", accuracies(smoothing=0).mean(axis=1))
    show("auto, noisy bands kept", accuracies(drop_noisy=False).mean(axis=1))
    show("kmeans", accuracies(method="kmeans").mean(axis=1))
    data, truth = POTSDAM.load(DATA / "scenes")
    for method in ("auto", "kmeans"):
        runs = (subspectra.cluster(data, 6, method, seed, truth=truth) for seed in SEEDS)
        show(f"Potsdam, {method}", [run.scores.oa for run in runs])


def invariance() -> None:
    for title, change in {
        "scaled by 1e-4": lambda cube, truth: (cube * 1e-4, truth),
        "bands reversed": lambda cube, truth: (cube[..., ::-1], truth),
        "transposed": lambda cube, truth: (cube.transpose(1, 0, 2), truth.T),
        "5% white noise added": lambda cube, truth: (noisy(cube, 0.05), truth),
    }.items():
        show(title, accuracies(change).mean(axis=1))


def stripes() -> None:
    cube = cube_of("EnMAP_BerlinUrbanGradient.bsq").astype(float)
    for k in (4, 6, 8):
        agreement = []
        for seed in SEEDS:
            gains = np.random.default_rng(seed).normal(1, 0.01, (cube.shape[1], 1))
            maps = (
                subspectra.cluster(c, k, random_state=seed).labels for c in (cube, cube * gains)
            )
            agreement.append(score(*maps).ari)
        show(f"Berlin with 1% stripes, k = {k}: ARI with the clean map", agreement)


def confidence() -> None:
    """The error rate of the least confident tenth of the labelled pixels, over that of all."""
    ratios = []
    for cube, truth, k in suite().values():
        for seed in SEEDS:
            run = subspectra.cluster(cube, k, random_state=seed, truth=truth)
            right = np.r_[run.scores.clusters, 0][run.scores.matches]
            wrong = run.labels[truth > 0] != right[truth[truth > 0] - 1]
            least = np.argsort(run.confidence[truth > 0])[: len(wrong) // 10]
            ratios.append(wrong[least].mean() / wrong.mean() if wrong.any() else np.nan)
    show(
        "error of the least confident tenth / mean error",
        np.nanmean(np.reshape(ratios, (-1, 3)), axis=1),
    )


def choice_of_k() -> None:
    def mean_ari(k: int | str) -> list[float]:
        return [
            np.mean([subspectra.cluster(c, k, random_state=s, truth=t).scores.ari for s in SEEDS])
            for c, t, _ in suite().values()
        ]

    show("k found", [subspectra.cluster(cube).n_clusters for cube, _, _ in suite().values()], False)
    show("ARI, n_clusters: auto", mean_ari("auto"))
    constant = {k: mean_ari(k) for k in range(3, 17)}
    best = max(constant, key=lambda k: np.mean(constant[k]))
    show(f"ARI, best constant k ({best})", constant[best])


def planted_k() -> None:
    """Voronoi regions of real class means, with 1% noise."""
    means = [
        cube[truth == number][:, :200].mean(axis=0)
        for cube, truth, _ in (suite()["Indian Pines"], suite()["Salinas-A"])
        for number in range(1, truth.max() + 1)
    ]
    for k in (3, 8, 20):
        found = []
        for rng in map(np.random.default_rng, range(5)):
            offsets = np.indices((96, 96))[..., None] - 96 * rng.random((2, 1, 1, 2 * k))
            regions = np.square(offsets).sum(axis=0).argmin(axis=2) % k
            found.append(
                subspectra.cluster(noisy(rng.permutation(means)[regions], 0.01)).n_clusters
            )
        print(f"planted {k}: found {found}")


def linear_forms() -> None:
    small = [name for name, (_, truth, _) in suite().items() if truth.size <= 12_000]
    print(", ".join(small))
    for method in ("egcsc", "ekgcsc", "spectral"):
        for form, limit in {"exact": 12_000, "linear-time": 1}.items():
            found = accuracies(names=small, method=method, features={"max_exact": limit})
            show(f"{method}, {form}", found.mean(axis=1))


def noisy_bands() -> None:
    path = DATA / "formats" / "ex.h5"
    by_hand = subspectra.read(path, bands={"drop_nm": NEON_BAD_NM})
    print("dropped:", {why: len(of) for why, of in subspectra.cluster(path).dropped_bands.items()})
    for k in ("auto", 3, 4, 5, 6, 8):
        pairs = (
            [subspectra.cluster(d, k, random_state=s).labels for d in (path, by_hand)]
            for s in SEEDS
        )
        show(f"NEON, k = {k}: ARI with bands removed by wavelength", [score(*p).ari for p in pairs])


def spots() -> None:
    """The rank of a 3 × 4 patch of another scene's mean spectrum, scaled to the host's level."""
    donors = {name: cube[truth == 2].mean(axis=0) for name, (cube, truth, _) in suite().items()}
    for name, (cube, _, k) in suite().items():
        donor = donors["Pavia crop" if name == "Salinas-A" else "Salinas-A"]
        foreign = np.interp(np.linspace(0, 1, cube.shape[2]), np.linspace(0, 1, len(donor)), donor)
        ranks = []
        for rng in map(np.random.default_rng, SEEDS):
            row, col = rng.integers(5, np.array(cube.shape[:2]) - 9)
            planted = cube.astype(np.float32)
            planted[row : row + 3, col : col + 4] = foreign * np.abs(cube).mean() / foreign.mean()
            hits = [
                0 <= s.row - row < 3 and 0 <= s.col - col < 4
                for s in subspectra.cluster(planted, k).spots
            ]
            ranks.append(hits.index(True) + 1 if any(hits) else None)
        print(f"{name}: ranks {ranks}")


def unseen() -> None:
    cube, truth, _ = suite()["Jasper Ridge"]
    water = truth == 1 + np.argmin([cube[truth == number].mean() for number in range(1, 5)])
    land = replace(subspectra.read(DATA / "scenes/jasper_ridge/cube.npy"), valid=~water.ravel())
    model = subspectra.cluster(land, 3, unclassified_above=1).model
    rejected = subspectra.apply(model, cube).labels == 255
    show(
        "Jasper, rejected water and land", [rejected[water].mean(), rejected[~water].mean()], False
    )


def lidar() -> None:
    cube, truth, k = suite()["MUUFL"]
    heights = np.load(DATA / "scenes/muufl_90x90/lidar.npy")
    for title, views in {"spectra": [cube], "spectra and LiDAR": [cube, heights]}.items():
        runs = (subspectra.cluster(views, k, random_state=seed, truth=truth) for seed in SEEDS)
        show(f"MUUFL, {title}", [run.scores.oa for run in runs])


def lines() -> None:
    """Each scene as two georeferenced lines that share its middle half; one is 10% brighter."""
    agreement = []
    for cube, _, k in suite().values():
        rows, cols, bands = cube.shape
        quarter = cols // 4
        parts = {"a": (0, cube[:, :-quarter]), "b": (quarter, 1.1 * cube[:, quarter:])}
        grids = tuple(
            Grid(
                rows,
                cols - quarter,
                (Tile(name, rows, cols - quarter, 0, 0, (1, 0, left, 0, -1, 0), "map"),),
            )
            for name, (left, _) in parts.items()
        )
        values = np.concatenate([part.reshape(-1, bands) for _, part in parts.values()])
        maps = subspectra.cluster(Dataset({"spectra": View(values)}, grids), k).labels
        agreement.append(np.mean(maps["a"][:, quarter:] == maps["b"][:, :-quarter]))
    show("agreement where two lines overlap", agreement)


def numbering() -> None:
    """Of the pairs of maps with ARI ≥ 0.95, the share of pixels that have the same number."""
    shares = []
    for cube, _, k in suite().values():
        for method in ("auto", "kmeans"):
            maps = [subspectra.cluster(cube, k, method, seed).labels for seed in range(6)]
            maps.append(subspectra.cluster(cube.transpose(1, 0, 2), k, method).labels.T)
            shares += [np.mean(a == b) for a, b in combinations(maps, 2) if score(a, b).ari >= 0.95]
    print(
        f"{len(shares)} pairs, {np.sum(np.array(shares) < 0.9)} under 0.9, least {min(shares):.3f}"
    )


CHECKS = [
    *(accuracy, invariance, stripes, confidence, choice_of_k, planted_k, linear_forms),
    *(noisy_bands, spots, unseen, lidar, lines, numbering),
]

if __name__ == "__main__":
    print("Columns:", ", ".join(SUITE), "and their mean")
    for check in CHECKS:
        if check.__name__ in sys.argv[2:] or not sys.argv[2:]:
            check()
