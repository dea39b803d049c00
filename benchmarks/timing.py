"""Measuring time and memory."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence

import numpy as np


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def product_seconds() -> float:
    """A yardstick for this machine: one float64 product of 4000 × 4000 matrices."""
    square = np.random.default_rng(0).random((4000, 4000))
    return min(seconds(np.matmul, square, square) for _ in range(3))


def command_cost(arguments: Sequence[object]) -> tuple[float, float]:
    """A command's seconds, and the peak MB of the largest process that it ran."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, arguments)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6
