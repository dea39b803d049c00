"""Many small runs in one process, which pays for its imports once."""

import json
from collections.abc import Mapping, Sequence
from multiprocessing import get_context
from typing import Any

from subspectra import memory
from subspectra.cache import Cache
from subspectra.export.run_folder import export_run
from subspectra.files import write_text
from subspectra.job import carry_out, compute_stages
from subspectra.manifest import is_current
from subspectra.scheduling.schedule import folders_in


def run_pack(order_json: str) -> None:
    """The runs go to a child process, so that one that crashes it takes no other along."""
    order = json.loads(order_json)
    folders, context = folders_in(order), get_context("fork")
    members = [
        order | {"rule": "export", "key": task["key"], "label": task["folder"], "task": task}
        for task in order["task"]["runs"]
    ]
    n_started, is_complete = context.RawValue("i", 0), True
    while (before := n_started.value) < len(members):
        worker = context.Process(target=_work_through, args=(members, n_started))
        worker.start()
        worker.join()
        is_complete &= not worker.exitcode
        n_started.value = max(n_started.value, before + 1)
    if not is_complete:
        raise SystemExit(1)
    write_text(folders.pointer(order["rule"], order["key"]), "")


def _work_through(members: Sequence[Mapping[str, Any]], n_started: Any) -> None:
    for member in members[n_started.value :]:
        n_started.value += 1
        memory.forget_peak()
        if not carry_out(member, _whole_run):
            raise SystemExit(1)


def _whole_run(cache: Cache, task: Mapping[str, Any]) -> None:
    compute_stages(cache, task)
    if not is_current(cache.folders.output / task["folder"], task["key"]):
        export_run(cache, task)
