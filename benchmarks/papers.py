"""Accuracy and time of a config's runs, in memory. It needs neither Snakemake nor Zarr.

Runs share their stages as in the workflow, and each one's time includes the shared ones.

    python benchmarks/papers.py CONFIG FOLDER [--only REGEX] [--device cuda] [--jobs 2]
"""

import argparse
import re
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import subspectra
from subspectra.config import Run, anchored, expand, read_config
from subspectra.in_memory import Records
from subspectra.keys import digest
from subspectra.readers.load import read_dataset
from subspectra.readers.truth import read_truth
from subspectra.settings import MethodSettings, Preparation
from subspectra.stages.complete import same_class_share

NOT_TIMED = {"ingest", "truth", "distance", "describe", "preview"}


def measure(runs: list[Run], device: str) -> list[tuple[str, list[float]]]:
    """For runs on one dataset: the accuracy, the seconds, and the share of right pairs."""
    data, truth = read_dataset(runs[0].dataset), read_truth(runs[0].dataset)
    done: dict[str, tuple[Any, float]] = {}
    measured = []
    for run in runs:
        settings = run.dataset.model_dump(include=set(Preparation.model_fields))
        settings |= run.settings.model_dump(include=set(MethodSettings.model_fields))
        settings, drop_noisy = settings | {"device": device}, run.dataset.bands.drop_noisy
        chain = Records.of_run(data, settings, run.seed, truth, drop_noisy=drop_noisy).chain
        keys, known, reached = {}, {"ingest": data, "truth": truth}, {}
        for stage in (stage for stage in chain if stage not in NOT_TIMED):
            link = reached[stage] = chain[stage]
            key = keys[stage] = digest(
                stage, link.settings, [*map(keys.get, link.parents.values())]
            )
            if key not in done:
                started = time.perf_counter()
                done[key] = Records(reached, known)[stage], time.perf_counter() - started
            known[stage] = done[key][0]
        records = Records(chain, known)
        share = same_class_share(records["ingest"], records["clean"], truth)
        figures = [
            known["evaluate"].oa,
            sum(done[key][1] for key in keys.values()),
            share or np.nan,
        ]
        print(f"  {run.folder}: {figures[0]:.3f}, {figures[1]:.1f} s, {figures[2]:.3f}", flush=True)
        measured.append((f"{run.dataset_name}/{run.name}", figures))
    return measured


def warm_up(device: str) -> None:
    """Imports and the start of a GPU are no method's time."""
    views = list(np.random.default_rng(0).random((2, 50, 4)))
    subspectra.cluster(views, 2, "csmsc", device=device)
    subspectra.cluster(views, 2, "dscnet", device=device, pretrain={"steps": 1}, fit={"steps": 1})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("config", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="matches dataset/run/seed-N")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    config = read_config(given.config) | {"data_root": str(given.folder.absolute())}
    groups, results = defaultdict(list), defaultdict(list)
    for run in expand(anchored(config, given.config.parent)):
        if re.search(given.only, run.folder):
            groups[run.dataset_name, run.seed].append(run)
    with ProcessPoolExecutor(given.jobs, get_context("spawn"), warm_up, [given.device]) as pool:
        for measured in pool.map(measure, groups.values(), repeat(given.device)):
            for name, figures in measured:
                results[name].append(figures)
    for name, rows in results.items():
        (accuracy, seconds, share), spread = np.mean(rows, axis=0), np.std(rows, axis=0)[0]
        pairs = "" if np.isnan(share) else f", {share:.3f} of inferred pairs in one class"
        print(f"{name}: {accuracy:.3f} ± {spread:.3f}, {seconds:.1f} s{pairs}")


if __name__ == "__main__":
    main()
