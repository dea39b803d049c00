"""Giving each local job a GPU to itself. On a cluster, its scheduler does that."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle

from filelock import FileLock, Timeout

from subspectra.folders import Folders

VISIBLE = "CUDA_VISIBLE_DEVICES"


def local_gpus() -> list[str]:
    """Found without importing PyTorch."""
    if VISIBLE in os.environ:
        return [name for name in os.environ[VISIBLE].split(",") if name not in {"", "-1"}]
    if not shutil.which("nvidia-smi"):
        return []
    listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    return [str(number) for number in range(listed.count("UUID: GPU-"))]


@contextmanager
def holding_one(gpus: Sequence[str], folders: Folders) -> Iterator[None]:
    """Show CUDA only a device that no other job holds. One that is listed twice takes two jobs."""
    for slot, device in cycle(enumerate(gpus)):
        lock = FileLock(folders.lock(f"gpu-{slot}"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            time.sleep(0.05)
            continue
        os.environ[VISIBLE] = device
        try:
            yield
        finally:
            lock.release()
        return
    yield
