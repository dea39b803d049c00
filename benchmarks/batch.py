"""A batch of small scenes: planning, running, rerunning, and adding a scene.

    python benchmarks/batch.py [N_SCENES]

The scenes are crops of Indian Pines, of 32 × 32 pixels and 200 bands.
"""

import os
import re
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from subspectra.pruning import entries

SIDE = 32
# Python logs each import's microseconds by the clock, which the other processes slow down too.
TIMED_IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}


def write_scenes(folder: Path, numbers: range) -> None:
    pines = np.load(str(files("tensorly") / "datasets/data/Indian_pines_corrected.npy"))
    for number in numbers:
        top, left = np.random.default_rng(number).integers(len(pines) - SIDE, size=2)
        np.save(folder / f"scene_{number}.npy", pines[top : top + SIDE, left : left + SIDE])


def run(title: str, folder: Path, *options: str, env: dict[str, str] | None = None) -> str:
    command = [sys.executable, "-m", "subspectra", "run", "my.yaml", "--cores", "2", *options]
    started, before = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        command, cwd=folder, env=os.environ | (env or {}), capture_output=True, text=True
    )
    log = done.stdout + done.stderr
    if done.returncode:
        sys.exit(log)
    seconds, cpu_seconds = time.perf_counter() - started, sum(os.times()[2:4]) - before
    print(f"{title}: {seconds:.1f} s, {cpu_seconds:.1f} CPU s", flush=True)
    if env:
        imports = sum(map(int, re.findall(r"import time: +(\d+)", log))) / 1e6
        print(f"  imports of all processes: {imports:.1f} s, {imports / cpu_seconds:.0%} of that")
    return log


def main() -> None:
    n_scenes = int(sys.argv[1]) if sys.argv[1:] else 200
    with TemporaryDirectory() as name:
        write_scenes(folder := Path(name), range(n_scenes))
        (folder / "my.yaml").write_text("batch: {files: '*.npy', defaults: {n_clusters: 4}}")
        run("The first dry run", folder, "--dry-run")
        run("The run", folder, "--quiet", env=TIMED_IMPORTS)
        run("Again, with nothing to do", folder)
        write_scenes(folder, range(n_scenes, n_scenes + 1))
        log = run("A dry run with one more scene", folder, "--dry-run")
        print("  jobs:", "; ".join(re.findall(r"^(?:Job \d+:|rule) (.*?):?$", log, re.M)))
        run("The run with one more scene", folder)
        most = max(entry.n_files for entry in entries(folder / "results" / "cache"))
        print(f"The most files in a store: {most}")


if __name__ == "__main__":
    main()
