"""What happens inside a workflow job.

A job that fails for a cause of its own leaves a note and ends as if it had succeeded. So it is not
tried again, the rest of its group goes on, and the last job reports it and fails instead.
"""

import json
import logging
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, suppress
from functools import partial
from pathlib import Path
from typing import Any

import zarr
from filelock import FileLock

from subspectra import memory
from subspectra.cache import Cache
from subspectra.errors import OutputError
from subspectra.failures import Notes, explain
from subspectra.files import remove_partials, write_text
from subspectra.folders import Folders
from subspectra.keys import digest
from subspectra.outcome import conclude
from subspectra.parallel import thread_count
from subspectra.scheduling.gpus import holding_one
from subspectra.scheduling.schedule import FINAL_RULES, folders_in, is_superseded

Work = Callable[[Cache, Mapping[str, Any]], None]

log = logging.getLogger(__name__)


def compute_stages(cache: Cache, task: Mapping[str, Any]) -> None:
    for key in task["stages"].values():
        cache.ensure(key)


def run_job(order_json: str, work: Work = compute_stages) -> None:
    order = json.loads(order_json)
    if not carry_out(order, work):
        raise SystemExit(1)
    write_text(folders_in(order).pointer(order["rule"], order["key"]), "")


def carry_out(order: Mapping[str, Any], work: Work) -> bool:
    """Whether the workflow may go on."""
    folders, job = folders_in(order), (order["rule"], order["key"])
    notes, is_final, log_path = Notes(folders), job[0] in FINAL_RULES, folders.log(*job)
    if not is_final and (cause := notes.failure_of([job, *order["needs"]])):
        notes.write(job, "failed", cause)
        return True
    killed = f"Its job was killed, probably for want of memory or time. The log is {log_path}."
    notes.write(job, "stopped", killed)  # beforehand, since a killed job cannot say so
    with _logging_to(log_path, order["label"]):
        try:
            _work(order, partial(work, Cache(folders, order["nodes"])))
        except Exception as error:
            logging.getLogger().error(traceback.format_exc())
            kind, message = explain(error, log_path)
            if not is_final:
                log.info("failed. %s", message)
            notes.write(job, kind, message)
            return kind == "failed" and not is_final
        log.debug("peak memory: %.0f MB, CPU time: %.1f s", memory.peak_mb(), time.process_time())
    notes.withdraw(job)
    return True


def _work(order: Mapping[str, Any], work: Callable[[Mapping[str, Any]], None]) -> None:
    folders, task = folders_in(order), order["task"]
    # Snakemake's variables limit BLAS, PyTorch and our own threads, but not Zarr's.
    own_threads = zarr.config.set({"threading.max_workers": thread_count()})
    with own_threads, holding_one(order["gpus"], folders):
        if order["rule"] in FINAL_RULES:
            conclude(order, work)
        elif "folder" in task:
            with _sole_writer(folders, task):
                work(task)
        else:
            work(task)


@contextmanager
def _sole_writer(folders: Folders, task: Mapping[str, Any]) -> Iterator[None]:
    """Jobs of a killed command may still be running on a cluster."""
    with FileLock(folders.lock(digest(task["folder"]))):
        if is_superseded(folders, task["key"]):
            raise OutputError("A later command has planned other results for this folder.")
        remove_partials((folders.output / task["folder"]).rglob("*"))
        yield


@contextmanager
def _logging_to(path: Path, label: str) -> Iterator[None]:
    """Progress also goes to stdout, which the CLI shows while it hides Snakemake's own stderr."""
    path.parent.mkdir(parents=True, exist_ok=True)
    to_file, progress = logging.FileHandler(path, "w", "utf-8"), logging.StreamHandler(sys.stdout)
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    progress.setFormatter(logging.Formatter("%(label)s: %(message)s", defaults={"label": label}))
    progress.setLevel(logging.INFO)
    root, ours = logging.getLogger(), logging.getLogger("subspectra")
    root.addHandler(to_file)
    ours.addHandler(progress)
    ours.setLevel(logging.INFO)
    log.setLevel(logging.DEBUG)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a full disk is reported by the work that it stops
    try:
        with redirect_stderr(sys.stdout):
            yield
    finally:
        root.removeHandler(to_file)
        ours.removeHandler(progress)
        with suppress(OSError):
            to_file.close()
