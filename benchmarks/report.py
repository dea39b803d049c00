"""The report's size, the time to build and to open it, and its colours and baseline.

python benchmarks/report.py demo
python benchmarks/report.py large SCRATCH_FOLDER     # needs 8 GB of disk
python benchmarks/report.py colours DATA
python benchmarks/report.py baseline DATA
"""

import resource
import shutil
import sys
import time
from itertools import combinations
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright
from report_trust import suite
from scipy.spatial.distance import pdist
from speed import write_scene
from timing import command_cost

import subspectra
from subspectra.export.palette import oklab, palette, rgb
from subspectra.in_memory import Records
from subspectra.report.baseline import baseline as quick_kmeans

COMMAND = [sys.executable, "-m", "subspectra"]
EXPORT_STAGES = ("describe", "preview", "evaluate")


def cost(*arguments: object) -> np.ndarray:
    """Seconds on the clock, and CPU seconds."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    return np.array([command_cost([*COMMAND, *arguments])[0], spent() - before])


def shares(out: Path, *arguments: object) -> None:
    """The whole command, then its parts again. Each part is charged Snakemake's start, too."""
    whole = cost(*arguments, "--out", out)
    (out / "report.html").unlink()
    page = cost(*arguments, "--out", out)
    for labels in out.glob("*/*/seed-*/labels.tif"):
        labels.unlink()
    for stage in EXPORT_STAGES:
        shutil.rmtree(out / "cache" / stage, ignore_errors=True)
    with_exports = cost(*arguments, "--out", out)
    parts = {"whole": whole, "page": page, "page and exports": with_exports}
    for name, (seconds, cpu) in (parts | {"the rest": whole - with_exports}).items():
        print(f"{name}: {seconds:.1f} s, {cpu:.1f} CPU s")


def opening(report: Path) -> None:
    """In a new browser each time: until the map is painted, and until the spectra are drawn."""
    times = []
    for _ in range(5):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_context(offline=True).new_page()
            started, reached = time.perf_counter(), []
            page.goto(report.as_uri(), wait_until="commit")
            for mark in ("[data-painted]", "[data-chart=spectra][data-width]"):
                page.wait_for_function("mark => document.querySelector(mark)", arg=mark)
                reached.append(time.perf_counter() - started)
            times.append(reached)
    painted, drawn = map(median, zip(*times, strict=True))
    print(f"{report.stat().st_size / 1e6:.1f} MB; map in {painted:.2f} s, spectra in {drawn:.2f} s")


def demo() -> None:
    with TemporaryDirectory() as scratch:
        shares(Path(scratch), "demo")
        opening(Path(scratch) / "report.html")


def large(folder: str) -> None:
    with TemporaryDirectory(dir=folder) as scratch:
        out, scene = Path(scratch) / "out", write_scene(Path(scratch) / "ten.bil", 3163)
        shares(out, "cluster", scene, "-k", 16)
        opening(out / "report.html")
        # Per-pixel maps compress worst, and three runs must share the room.
        sweep = "sweep={smoothing: [0], n_clusters: [12, 16, 20]}"
        cost("cluster", scene, "--set", sweep, "--out", out)
        opening(out / "report.html")


def colours(root: str) -> None:
    from matplotlib import colormaps

    sets = {"ours": [*map(rgb, palette(20))], "tab20": 255 * colormaps["tab20"](range(20))[:, :3]}
    for name, listed in sets.items():
        print(f"{name}: the closest two of 20 lie {pdist(oklab(np.array(listed))).min():.3f} apart")
    same, possible = [], []
    for _, data, truth in suite(Path(root), "scenes"):
        k = len(np.unique(truth.labels[truth.labels > 0]))
        maps = [subspectra.cluster(data, k, m).labels for m in ("auto", "kmeans", "egcsc")]
        for first, second in combinations(maps, 2):
            same.append(np.mean(first == second))
            possible.append(subspectra.score(first, second).oa)
    print(f"Two methods colour {np.mean(same):.1%} alike; at best, {np.mean(possible):.1%}")


def baseline(root: str) -> None:
    for kind in ("scenes", "multi-view"):
        found = []
        for _, data, truth in suite(Path(root), kind):
            k = len(np.unique(truth.labels[truth.labels > 0]))
            for seed in range(3):
                run = Records.of_run(data, {"n_clusters": k, "method": "kmeans"}, seed, truth)
                probe, cleaned = run["preview"].probe, run["clean"].applied_to(data)
                started = time.process_time()
                quick = quick_kmeans(probe, cleaned, truth, k, seed, labelled_only=False)[1]
                seconds = time.process_time() - started
                found.append([quick["scores"]["oa"], run["evaluate"].oa, seconds])
        print("{}: OA {:.3f}, `kmeans` {:.3f}; {:.2f} CPU s".format(kind, *np.mean(found, axis=0)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (demo, large, colours, baseline)}
    parts[sys.argv[1]](*sys.argv[2:])
