"""Applying one model to many files: together, or as a workflow with a job for each."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from subspectra.cache import Cache
from subspectra.cli.applying import apply_model
from subspectra.export.tables import write_table
from subspectra.folders import Folders
from subspectra.keys.files import check_unchanged
from subspectra.locking import sole_command
from subspectra.manifest import read_manifest, write_manifest
from subspectra.overviews import APPLIED_COLUMNS, MAIN_FILE
from subspectra.settings import DatasetSettings


def label_together(model: Path, dataset: DatasetSettings, out: Path) -> str:
    """As one scene and in this process. Returns a summary for the terminal."""
    with sole_command(Folders(out)):
        _remove_scratch(out)
        return apply_model(model, dataset, out)


def label_dataset(cache: Cache, task: Mapping[str, Any]) -> None:
    folder = cache.folders.output / task["folder"]
    _remove_scratch(folder)
    apply_model(Path(task["model"]), DatasetSettings(**task["dataset"]), folder)
    check_unchanged(task["inputs"])
    facts = read_manifest(folder)
    write_manifest(folder, facts | {"key": task["key"]}, [folder / name for name in facts["files"]])
    print(f"{task['folder']}: {facts['unfamiliar_share']:.1%} unfamiliar")


def list_applied(cache: Cache, task: Mapping[str, Any]) -> None:
    output, rows = cache.folders.output, []
    for name in (run["folder"] for run in task["runs"]):
        facts = read_manifest(output / name)
        labels = f"./{name}/{facts['files'][0]}"
        rows.append([name, facts["n_samples"], facts["unfamiliar_share"], labels, None])
    rows += [[f["dataset"], None, None, None, f["message"]] for f in task["failures"]]
    write_table(output / MAIN_FILE["list_applied"], APPLIED_COLUMNS, rows)


def _remove_scratch(folder: Path) -> None:
    """Clear away the stores that a killed `apply` was working on."""
    for scratch in folder.glob(".scratch-????????"):
        if all(re.fullmatch(r"\d+\.zarr|\.\d+\.zarr\.partial", p.name) for p in scratch.iterdir()):
            shutil.rmtree(scratch)
