"""The output folder's state, brought in line with a plan before any job starts."""

import shutil
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from subspectra.errors import OutputError
from subspectra.folders import Folders
from subspectra.manifest import is_current
from subspectra.plan import RULES, Plan

# How our own files begin. Files of the same name that begin otherwise are the user's.
REPORT_START = '<!doctype html>\n<meta name="generator" content="Subspectra '
SUMMARY_START = "dataset,run,method,seed,n_samples,n_clusters,"


def refuse_to_overwrite(folders: Folders) -> None:
    for name, start in {"report.html": REPORT_START, "summary.csv": SUMMARY_START}.items():
        path = folders.output / name
        if path.exists() and not _starts_with(path, start):
            raise OutputError(
                f"{path} is not as Subspectra writes it, and would be overwritten. "
                "Move it, or choose another output folder."
            )


def lock(folders: Folders) -> FileLock:
    """Unlike Snakemake's own lock, the system frees this one when its process is killed."""
    folders.work.mkdir(parents=True, exist_ok=True)
    held = FileLock(folders.work / "lock")
    try:
        held.acquire(blocking=False)
    except Timeout:
        print(
            f"Waiting for another run in {folders.output} to finish.", file=sys.stdout, flush=True
        )
        held.acquire()
    return held


def drop_stale_pointers(plan: Plan) -> None:
    """Snakemake takes a job for done if its pointer exists, so keep only those that are true."""
    shutil.rmtree(plan.folders.failures, ignore_errors=True)
    for rule, jobs in plan.jobs.items():
        for key, job in jobs.items():
            if rule in RULES:
                done = plan.folders.store(RULES[rule][-1], key).exists()
            elif rule == "export":
                done = is_current(plan.folders.output / job.task["folder"], key)
            else:
                done = (plan.folders.output / "summary.csv").exists() and _starts_with(
                    plan.folders.output / "report.html", REPORT_START + key
                )
                # Snakemake looks no further back than the report, if that is there.
                exports = (plan.folders.pointer("export", key) for key in plan.jobs["export"])
                done = done and all(pointer.exists() for pointer in exports)
            if not done:
                plan.folders.pointer(rule, key).unlink(missing_ok=True)


def _starts_with(path: Path, start: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start.encode()
