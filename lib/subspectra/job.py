"""What happens inside a workflow job."""

import json
import logging
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from subspectra.cache import Cache
from subspectra.errors import SubspectraError
from subspectra.files import write_text
from subspectra.folders import Folders

Work = Callable[[Cache, Mapping[str, Any]], None]


def compute_stages(cache: Cache, task: Mapping[str, Any]) -> None:
    for key in task["stages"].values():
        cache.ensure(key)


def run_job(order_json: str, work: Work = compute_stages) -> None:
    """Carry out a plan's order. A failure leaves its message for the main process to show."""
    order = json.loads(order_json)
    folders, rule, key = Folders(Path(order["output"])), order["rule"], order["key"]
    _start_logging(folders.log(rule, key), order["label"])
    try:
        # Progress goes to stdout, which the CLI shows while it hides Snakemake's own stderr.
        with redirect_stderr(sys.stdout):
            work(Cache(folders, order["nodes"]), order["task"])
    except Exception as error:
        logging.getLogger().error(traceback.format_exc())
        message = _explain(error, folders.log(rule, key))
        place = order["label"].rpartition("/seed-")[0] or order["label"]
        write_text(folders.failures / f"{rule}-{key}.txt", f"{place}: {message}")
        raise SystemExit(1) from None
    write_text(folders.pointer(rule, key), "")


def _explain(error: Exception, log: Path) -> str:
    if isinstance(error, SubspectraError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Use a window, fewer --cores, or a lower features.max_exact."
    if isinstance(error, OSError):
        return f"{error}. Check the disk's free space and the folder's permissions."
    return f"Unexpected {type(error).__name__}: {error}. The traceback is in {log}."


def _start_logging(path: Path, label: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(filename=path, filemode="w", format="%(asctime)s %(message)s")
    logging.captureWarnings(True)
    progress = logging.StreamHandler(sys.stdout)
    progress.setFormatter(logging.Formatter("%(label)s: %(message)s", defaults={"label": label}))
    logging.getLogger("subspectra").addHandler(progress)
    logging.getLogger("subspectra").setLevel(logging.INFO)
