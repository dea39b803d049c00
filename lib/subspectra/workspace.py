"""The output folder's state, brought in line with a plan before any job starts."""

import shutil
from contextlib import ExitStack
from itertools import cycle, islice

from subspectra import inventory
from subspectra.config import folders_of
from subspectra.files import write_text
from subspectra.locking import sole_command
from subspectra.manifest import is_current
from subspectra.outcome import failure_lines
from subspectra.overviews import MAIN_FILE, final_rule, is_written, refuse_to_overwrite
from subspectra.plan import Plan
from subspectra.pruning import claim
from subspectra.scheduling.arrange import Machine, arrange
from subspectra.scheduling.gpus import local_gpus
from subspectra.scheduling.schedule import Ref, Schedule
from subspectra.settings import Config

_held = ExitStack()  # until the process ends


def prepare(
    config: Config, machine: Machine, dry_run: bool, n_gpu_jobs: int | None = None
) -> Schedule:
    """Take the output folder for this process. `n_gpu_jobs` may run on this machine at once."""
    folders = folders_of(config)
    refuse_to_overwrite(folders, final_rule(config))
    _held.enter_context(sole_command(folders))
    plan = Plan(config)
    for line in failure_lines(plan.failures):
        print(f"Leaving out {line}", flush=True)
    if not dry_run:
        claim(folders, plan.nodes)  # first, so that no store is pruned once it was found
    pending = _pending(plan)
    schedule = arrange(plan, pending, machine)
    if not machine.is_cluster and any(schedule[ref].gpu for ref in schedule.refs()):
        gpus = local_gpus()
        schedule.gpus = list(islice(cycle(gpus), n_gpu_jobs or len(gpus)))
    schedule.save()
    shutil.rmtree(folders.failures, ignore_errors=True)
    if pending:
        _set_pointers(schedule, pending)
    return schedule


def _pending(plan: Plan) -> set[Ref]:
    """Judged by the results and stores themselves, so that no note can be stale or missed."""
    folders, (rule, key) = plan.folders, plan.final
    results = [
        ref
        for ref in plan[plan.final].needs
        if not is_current(folders.output / plan[ref].task["folder"], ref[1])
    ]
    is_there = (
        is_written(folders, rule, key)
        if rule == "report"
        else (folders.output / MAIN_FILE[rule]).exists()
    )
    if is_there and folders.pointer(rule, key).exists() and not (results or plan.failures):
        return set()

    def is_cached(ref: Ref) -> bool:
        stages = plan[ref].task["stages"].items()
        return all(inventory.is_whole(folders.store(*stage)) for stage in stages)

    # Results that are there need no cache, so a purged one costs them nothing.
    earlier = {ref for result in results for ref in plan.lineage(result)[:-1]}
    return {plan.final, *results, *(ref for ref in earlier if not is_cached(ref))}


def _set_pointers(schedule: Schedule, pending: set[Ref]) -> None:
    """Snakemake takes a job for done if, and only if, its pointer exists."""
    for ref in schedule.refs():
        pointer = schedule.folders.pointer(*ref)
        if ref in pending or ref[0] == "run_pack":
            pointer.unlink(missing_ok=True)
        elif not pointer.exists():
            write_text(pointer, "")
