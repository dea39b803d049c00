"""The last job: which runs have results, why the others have none, and the exit status."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from subspectra.errors import SubspectraError
from subspectra.failures import Notes
from subspectra.files import remove_partials
from subspectra.folders import Folders
from subspectra.keys import digest
from subspectra.manifest import is_current
from subspectra.overviews import MAIN_FILE, is_written, refuse_to_overwrite
from subspectra.scheduling.schedule import folders_in

NEVER_RAN = "Its job was refused or ran out of time before its turn. See Snakemake's log."

Task = Mapping[str, Any]


def sort_out(folders: Folders, task: Task) -> tuple[list[Task], list[dict[str, str]]]:
    """The runs that have results, and a failure for each dataset, run and cause."""
    notes, finished, failed = Notes(folders), [], []
    for run in task["runs"]:
        if is_current(folders.output / run["folder"], run["key"]):
            finished.append(run)
        else:
            cause = notes.any_on(task["lineages"][run["key"]])
            failed.append((run["description"], cause or NEVER_RAN))
    partly_there = {(run["description"]["dataset"], run["description"]["run"]) for run in finished}
    failures = list(task["failures"])
    for facts, cause in failed:
        if (facts["dataset"], facts["run"]) in partly_there:
            cause = f"Seed {facts['seed']}: {cause}"
        failures.append({"dataset": facts["dataset"], "run": facts["run"], "message": cause})
    return finished, list({tuple(failure.values()): failure for failure in failures}.values())


def conclude(order: Mapping[str, Any], write: Callable[[Task], None]) -> None:
    """Write the overview of what there is, and then fail if anything is missing."""
    folders, rule, task = folders_in(order), order["rule"], order["task"]
    runs, failures = sort_out(folders, task)
    if failures and not (runs or task["is_batch"]):
        raise SubspectraError("")  # a lone dataset's earlier report is worth more than an empty one
    key = digest(task["key"], failures) if failures else task["key"]
    if not (failures and is_written(folders, rule, key)):
        _clear_the_way(folders, rule)
        write({**task, "key": key, "runs": runs, "failures": failures})
    if failures:
        n_failed = len({failure["dataset"] for failure in failures})
        raise SubspectraError(
            f"{n_failed} {'dataset has' if n_failed == 1 else 'datasets have'} no results, or not "
            f"all. {folders.output / MAIN_FILE[rule]} gives the causes, and all other results."
        )


def failure_lines(failures: list[dict[str, str]]) -> list[str]:
    """A cause that several runs of a dataset share is given once."""
    runs = defaultdict(list)
    for failure in failures:
        runs[failure["dataset"], failure["message"]].append(failure["run"])
    return [
        f"{dataset}{f'/{names[0]}' * (len(names) == 1 and bool(names[0]))}: {message}"
        for (dataset, message), names in runs.items()
    ]


def _clear_the_way(folders: Folders, rule: str) -> None:
    refuse_to_overwrite(folders, rule)  # again, since a batch can take days
    remove_partials(folders.output.iterdir())
    # Earlier overviews are about to be gone, so no pointer may vouch for one.
    shutil.rmtree(folders.pointer(rule, "any").parent, ignore_errors=True)
