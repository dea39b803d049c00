"""Times ingesting an ENVI cube against reading it whole with rasterio and writing it to Zarr.

Both write chunks of about 2 MB with the same compression. Each run is a process of its own, so that
its peak memory is its own. The target is a ratio of at most 2.

    python benchmarks/ingest.py [--rows 1000] [--repeats 3]
"""

import argparse
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import rasterio
import zarr
from zarr.codecs import BloscCodec

from subspectra import store
from subspectra.readers.load import read_dataset
from subspectra.readers.options import DataOptions

COLS, BANDS = 1000, 200
STORED_AXES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}


def write_cube(path: Path, rows: int, interleave: str) -> None:
    cube = np.random.default_rng(0).integers(0, 256, (rows, COLS, BANDS), np.int16)
    cube += np.linspace(1000, 5000, BANDS, dtype=np.int16)
    np.ascontiguousarray(cube.transpose(STORED_AXES[interleave])).tofile(path)
    path.with_suffix(".hdr").write_text(
        f"ENVI\nlines = {rows}\nsamples = {COLS}\nbands = {BANDS}\ndata type = 2\n"
        f"interleave = {interleave}\nbyte order = {int(sys.byteorder == 'big')}\n"
        "map info = {UTM, 1, 1, 400000, 5800000, 30, 30, 33, North, WGS-84}\n"
    )


def ingest(scene: Path, out: Path) -> None:
    store.save(out, read_dataset(DataOptions(data=str(scene))))


def read_whole(scene: Path, out: Path) -> None:
    with rasterio.open(scene) as file:
        cube = file.read()
    compressor = BloscCodec(cname="lz4", clevel=1, shuffle="shuffle")
    zarr.create_array(out, data=cube, chunks=(1, *cube.shape[1:]), compressors=compressor)


def measure(work: Callable[[Path, Path], None], scene: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    out = scene.with_suffix(".zarr")
    start = time.perf_counter()
    work(scene, out)
    seconds = time.perf_counter() - start
    shutil.rmtree(out)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000, help="1000 rows make 400 MB")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    print("interleave  ingest s  peak MB  whole s  peak MB  ratio")
    with pool, tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "scene.img")
        for interleave in STORED_AXES:
            pool.submit(write_cube, scene, arguments.rows, interleave).result()
            runs = [
                [pool.submit(measure, work, scene).result() for work in (ingest, read_whole)]
                for _ in range(arguments.repeats)
            ]
            (ours, our_peak), (whole, whole_peak) = np.median(runs, axis=0)
            print(
                f"{interleave:<10}{ours:10.2f}{our_peak:9.0f}{whole:9.2f}{whole_peak:9.0f}"
                f"{ours / whole:7.2f}"
            )


if __name__ == "__main__":
    main()
