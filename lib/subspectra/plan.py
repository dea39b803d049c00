"""From a config to jobs. Planning reads settings and file headers, never values."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from subspectra.chain import Link, Outline, build_chain, standing_for, uses_of_truth
from subspectra.config import Run, expand
from subspectra.errors import SubspectraError
from subspectra.folders import Folders
from subspectra.keys import digest
from subspectra.keys.code import code_key
from subspectra.keys.inputs import fingerprints, look_at
from subspectra.methods.declaration import SECTIONS
from subspectra.methods.registry import find_method
from subspectra.readers.options import DataOptions
from subspectra.readers.sources import data_paths
from subspectra.review.edits_file import edits_in
from subspectra.settings import Config, DatasetSettings

# Every job pays for its imports, so neighbouring stages share one. A rule's last stage keys it.
RULES = {
    "ingest": ("ingest", "simulate", "calibrate", "clean"),
    "read_truth": ("truth",),
    "complete": ("complete",),
    "build_features": ("encode", "reduce", "smooth", "features"),
    "pretrain": ("pretrain",),
    "embed": ("embed",),
    "fit": ("choose_k", "link", "graph", "fit", "cluster"),
    "refine": ("refine",),
    "assign": ("assign", "tidy", "distance"),
}
RULE_OF = {stage: rule for rule, stages in RULES.items() for stage in stages}


@dataclass(frozen=True)
class Job:
    label: str
    needs: tuple[tuple[str, str], ...]  # the rule and key of each earlier job
    task: dict[str, Any]  # all that the job is told, so that it never reads the config


class Plan:
    def __init__(self, config: Config) -> None:
        self.folders = Folders(Path(config.output))
        self.nodes: dict[str, dict[str, Any]] = {}
        self.jobs: dict[str, dict[str, Job]] = {rule: {} for rule in [*RULES, "export", "report"]}
        self._headers: dict[str, dict[str, Any]] = {}
        for run in expand(config):
            try:
                self._add_run(run)
            except SubspectraError as error:
                raise type(error)(f"{run.dataset_name}: {error}") from None
        exports = self.jobs["export"]
        key = digest([*exports], config.credits, code_key("subspectra.report.page"))
        needs = [need for job in exports.values() for need in job.needs]
        needs = [*dict.fromkeys(needs), *(("export", key) for key in exports)]
        runs = [job.task for job in exports.values()]
        task = {"key": key, "runs": runs, "credits": config.credits}
        task["config"] = config.model_dump(mode="json", exclude_unset=True)
        self.jobs["report"][key] = Job("report", tuple(needs), task)

    def _add_run(self, run: Run) -> None:
        options = run.dataset.model_dump(
            mode="json", include=set(DataOptions.model_fields), exclude={"bands": {"drop_noisy"}}
        )
        header = self._look_at(DataOptions(**options))
        outline = Outline(
            header["kind"] == "scene",
            header["n_samples"],
            header["n_views"],
            bool(options["truth"]),
        )
        edits = edits_in(self.folders.output / run.folder, run.dataset.table.encoding)
        drop_noisy, where = run.dataset.bands.drop_noisy, f"runs.{run.name}"
        chain = build_chain(outline, run.dataset, run.settings, run.seed, drop_noisy, edits, where)

        keys: dict[str, str] = {}
        all_files: dict[str, str] = {}
        for stage, link in chain.items():
            sources, files = self._reading(stage, run.dataset, options)
            keys[stage] = self._add_node(stage, link.changed(**sources), keys, files)
            all_files |= files
        self._add_stage_jobs(run, chain, keys)

        if library := run.dataset.spectral_library:
            for path in data_paths(DataOptions(data=library)):
                all_files |= fingerprints(str(path))
        description = _description(run, outline, all_files)
        key = digest(keys, description, code_key("subspectra.export.run_folder"))
        stages = {stage: keys[standing_for(stage, chain)] for stage in keys}
        task = {"key": key, "folder": run.folder, "stages": stages, "description": description}
        self.jobs["export"][key] = Job(run.folder, _jobs_for(chain, keys, "export"), task)

    def _reading(
        self, stage: str, dataset: DatasetSettings, options: dict[str, Any]
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """The settings that tell a stage what to read, and the fingerprints of those files."""
        if stage == "ingest":  # other truth must not change its key
            return {"options": options | {"truth": None}}, self._files(options, "data")
        if stage == "truth":
            return {"options": options}, self._files(options, "data") | self._files(
                options, "truth"
            )
        if stage == "calibrate":
            scans = [self._files({"data": s}, "data") for s in (dataset.white, dataset.dark) if s]
            return {}, scans[0] | scans[-1]
        if stage == "link":
            known = options | {"truth": dataset.known_labels} if dataset.known_labels else None
            files = fingerprints(dataset.must_link) | (self._files(known, "truth") if known else {})
            encoding = dataset.table.encoding
            return {"pairs": dataset.must_link, "known": known, "encoding": encoding}, files
        if stage == "preview":
            return {"composite_nm": dataset.composite_nm}, {}
        return {}, {}

    def _files(self, options: Mapping[str, Any], role: str) -> dict[str, str]:
        return self._look_at(DataOptions(**options))[role]

    def _add_stage_jobs(self, run: Run, chain: Mapping[str, Link], keys: Mapping[str, str]) -> None:
        for rule, stages in RULES.items():
            if key := keys.get(stages[-1]):
                links = (chain[stage] for stage in stages if stage in chain)
                needs = _jobs_for((p for link in links for p in link.parents.values()), keys, rule)
                label = run.dataset_name if rule in {"ingest", "read_truth"} else run.folder
                self.jobs[rule].setdefault(key, Job(label, needs, {"stages": {stages[-1]: key}}))

    def _look_at(self, options: DataOptions) -> dict[str, Any]:
        if (known := options.model_dump_json()) not in self._headers:
            self._headers[known] = look_at(options, self.folders.work / "headers")
        return self._headers[known]

    def _add_node(self, stage: str, link: Link, keys: Mapping[str, str], inputs: Any) -> str:
        modules = [f"subspectra.stages.{stage}", "subspectra.store"]
        if "implementation" in link.settings:
            modules.append(link.settings["implementation"].partition(":")[0])
        parents = {name: keys[parent] for name, parent in link.parents.items()}
        node = {"stage": stage, "settings": link.settings, "parents": parents}
        key = digest(node, inputs, code_key(*modules))
        self.nodes[key] = node
        return key

    def order(self, rule: str, key: str) -> str:
        """A job's instructions, as JSON."""
        job = self.jobs[rule][key]
        waiting = [k for task in job.task.get("runs", [job.task]) for k in task["stages"].values()]
        nodes = {}
        while waiting:
            if (next_key := waiting.pop()) not in nodes:
                nodes[next_key] = self.nodes[next_key]
                waiting += self.nodes[next_key]["parents"].values()
        place = {"output": str(self.folders.output), "rule": rule, "key": key, "label": job.label}
        return json.dumps(place | {"task": job.task, "nodes": nodes})


def _jobs_for(
    stages: Iterable[str], keys: Mapping[str, str], own_rule: str
) -> tuple[tuple[str, str], ...]:
    """The other jobs that compute these stages of a run."""
    rules = dict.fromkeys(RULE_OF[stage] for stage in stages if stage in RULE_OF)
    return tuple((rule, keys[RULES[rule][-1]]) for rule in rules if rule != own_rule)


def _description(run: Run, outline: Outline, inputs: Mapping[str, str]) -> dict[str, Any]:
    """What the results say about how they were made."""
    method = find_method(run.settings.method).suited(outline.on_grid)
    settings = run.settings.model_dump(mode="json", exclude={"datasets", "sweep"})
    sections = {key: settings.pop(key) for key in SECTIONS}
    return {
        "dataset": run.dataset_name,
        "run": run.name,
        "method": run.settings.method,
        "seed": run.seed,
        "used_truth": uses_of_truth(run.dataset, run.settings),
        "citation": method.citation,
        "dataset_settings": run.dataset.model_dump(mode="json", exclude_defaults=True),
        "run_settings": settings | method.resolve(sections, outline.on_grid),
        "inputs": inputs,
    }
