"""Starting Snakemake on a frozen copy of a config."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from subspectra.bundled import SNAKEFILE
from subspectra.config import anchored
from subspectra.errors import SubspectraError
from subspectra.files import write_text
from subspectra.keys import digest
from subspectra.plan import Plan
from subspectra.workspace import refuse_to_overwrite


def launch(given: Mapping[str, Any], folder: Path, cores: str, options: Sequence[str]) -> None:
    """Run a config whose relative paths start at `folder`.

    With Snakemake `options`, its own output is shown. Otherwise only progress and errors are.
    """
    if cores != "all" and not (cores.isdecimal() and int(cores)):
        raise SubspectraError(f"--cores cannot be {cores}. Give a number from 1, or all.")
    config = anchored(given, folder)
    plan = Plan(config)
    folders = plan.folders
    refuse_to_overwrite(folders)
    text = json.dumps(config.model_dump(mode="json", exclude_unset=True))
    frozen = folders.work / "configs" / f"{digest(text)}.json"
    write_text(frozen, text)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(SNAKEFILE)]
    command += [
        "--configfile",
        str(frozen),
        "--directory",
        config.output,
        "--cores",
        cores,
        *options,
    ]
    if options:
        if status := _run(command):
            raise SystemExit(status)
        return

    log = folders.work / "logs" / f"snakemake-{os.getpid()}.log"
    log.parent.mkdir(exist_ok=True)
    with log.open("w") as file:
        status = _run(command, stdout=sys.stderr, stderr=file)
    if status:
        unexplained = f"The workflow stopped, interrupted or short of memory. Its log is {log}."
        raise SubspectraError("\nError: ".join(folders.failure_messages()) or unexplained)
    log.unlink()
    print(f"Report: {folders.output / 'report.html'}")


def _run(command: Sequence[str], **streams: Any) -> int:
    with subprocess.Popen(command, **streams) as process:
        # Snakemake cancels its jobs on an interrupt, but would wait for them on SIGTERM.
        signal.signal(signal.SIGTERM, lambda *_: process.send_signal(signal.SIGINT))
        return process.wait()
