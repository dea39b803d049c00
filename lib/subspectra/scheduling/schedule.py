"""Jobs as the workflow sees them. This is all that a submitted job loads, and it is light."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from subspectra.files import write_text
from subspectra.folders import Folders

# The rules that close a workflow, each with its work.
FINAL_RULES = {
    "report": "subspectra.report.page:write_report",
    "list_applied": "subspectra.cli.scatter:list_applied",
}

Ref = tuple[str, str]  # a job's rule and key


@dataclass(frozen=True)
class Job:
    label: str
    needs: tuple[Ref, ...]  # the earlier jobs whose results it takes
    task: dict[str, Any]  # all that the job is told, so that it never reads the config
    threads: int = 1
    mem_mb: int = 0
    minutes: int = 0
    gpu: bool = False
    group: str | None = None  # shared by the jobs of one submission
    after: tuple[Ref, ...] = ()  # the job before it in its group


@dataclass
class Schedule:
    folders: Folders
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    jobs: dict[str, dict[str, Job]] = field(default_factory=dict)
    gpus: list[str] = field(default_factory=list)  # the devices that local jobs take turns on

    def __getitem__(self, ref: Ref) -> Job:
        return self.jobs[ref[0]][ref[1]]

    def __setitem__(self, ref: Ref, job: Job) -> None:
        self.jobs.setdefault(ref[0], {})[ref[1]] = job

    def refs(self) -> Iterator[Ref]:
        return ((rule, key) for rule, jobs in self.jobs.items() for key in jobs)

    @property
    def final(self) -> Ref:
        return next((rule, key) for rule in FINAL_RULES for key in self.jobs.get(rule, ()))

    def lineage(self, ref: Ref) -> list[Ref]:
        """A job and all that it builds on, the earliest first."""
        earlier = (job for need in self[ref].needs for job in self.lineage(need))
        return [*dict.fromkeys(earlier), ref]

    def order(self, rule: str, key: str) -> str:
        """A job's instructions, as JSON."""
        job = self[rule, key]
        tasks = [] if rule in FINAL_RULES else job.task.get("runs", [job.task])
        waiting = [stage_key for task in tasks for stage_key in task["stages"].values()]
        nodes = {}
        while waiting:
            if (next_key := waiting.pop()) not in nodes:
                nodes[next_key] = self.nodes[next_key]
                waiting += self.nodes[next_key]["parents"].values()
        order = {
            "folders": _as_text(self.folders),
            "rule": rule,
            "key": key,
            "label": job.label,
            "needs": job.needs,
            "gpus": self.gpus * job.gpu,
            "task": job.task,
            "nodes": nodes,
        }
        return json.dumps(order)

    def save(self) -> None:
        jobs = [[ref, vars(self[ref])] for ref in self.refs()]
        frozen = {"folders": _as_text(self.folders), "nodes": self.nodes, "gpus": self.gpus}
        write_text(self.folders.schedule, json.dumps(frozen | {"jobs": jobs}))

    @classmethod
    def load(cls, path: Path) -> Self:
        frozen = json.loads(path.read_bytes())
        schedule = cls(folders_in(frozen), frozen["nodes"], gpus=frozen["gpus"])
        for ref, job in frozen["jobs"]:
            refs = {name: tuple(map(tuple, job[name])) for name in ("needs", "after")}
            schedule[ref] = Job(**job | refs)
        return schedule


def folders_in(order: Mapping[str, Any]) -> Folders:
    return Folders(*map(Path, order["folders"]))


def is_superseded(folders: Folders, key: str) -> bool:
    """A submitted job can outlive its command, and a later one may have planned otherwise."""
    return folders.schedule.exists() and key.encode() not in folders.schedule.read_bytes()


def _as_text(folders: Folders) -> list[str]:
    return [str(folders.output), str(folders.cache)]
