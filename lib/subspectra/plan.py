"""From a config to jobs. Planning reads settings and file headers, never values."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from subspectra.chain import Link, Outline, build_chain, uses_of_truth
from subspectra.config import Run, expand
from subspectra.errors import SubspectraError
from subspectra.folders import Folders
from subspectra.keys import digest
from subspectra.keys.code import code_key
from subspectra.keys.inputs import fingerprints, look_at
from subspectra.methods.registry import find_method
from subspectra.readers.options import DataOptions
from subspectra.review.edits_file import edits_in
from subspectra.settings import Config

# Every job pays for its imports, so neighbouring stages share one. A rule's last stage keys it.
RULES = {
    "ingest": ("ingest", "calibrate", "clean"),
    "read_truth": ("truth",),
    "build_features": ("reduce", "smooth", "features"),
    "fit": ("choose_k", "link", "graph", "fit", "cluster"),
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
        self.jobs["report"][key] = Job("report", tuple(needs), task)

    def _add_run(self, run: Run) -> None:
        options = run.dataset.model_dump(
            mode="json", include=set(DataOptions.model_fields), exclude={"bands": {"drop_noisy"}}
        )
        header = self._look_at(DataOptions(**options))
        outline = Outline(header["kind"] == "scene", header["n_samples"], bool(options["truth"]))
        edits = edits_in(self.folders.output / run.folder, run.dataset.table.encoding)
        drop_noisy, where = run.dataset.bands.drop_noisy, f"runs.{run.name}"
        chain = build_chain(outline, run.dataset, run.settings, run.seed, drop_noisy, edits, where)

        chain["ingest"] = Link({}, {"options": options | {"truth": None}})
        if outline.has_truth:
            chain["truth"] = Link({}, {"options": options})
        inputs = {
            "ingest": header["data"],
            "truth": header["data"] | header["truth"],
            "calibrate": {},
        }
        for scan in filter(None, [run.dataset.white, run.dataset.dark]):
            inputs["calibrate"] |= self._look_at(DataOptions(data=scan))["data"]
        if "link" in chain:
            known = run.dataset.known_labels and options | {"truth": run.dataset.known_labels}
            files = {"pairs": run.dataset.must_link, "known": known}
            encoding = run.dataset.table.encoding
            chain["link"] = chain["link"].changed(**files, encoding=encoding)
            inputs["link"] = fingerprints(run.dataset.must_link)
            inputs["link"] |= self._look_at(DataOptions(**known))["truth"] if known else {}
        keys: dict[str, str] = {}
        for stage, link in chain.items():
            keys[stage] = self._add_node(stage, link, keys, inputs.get(stage))

        def earlier_jobs(stages: list[str], own_rule: str) -> tuple[tuple[str, str], ...]:
            rules = dict.fromkeys(RULE_OF[stage] for stage in stages if stage in RULE_OF)
            return tuple((rule, keys[RULES[rule][-1]]) for rule in rules if rule != own_rule)

        for rule, stages in RULES.items():
            if key := keys.get(stages[-1]):
                parents = [
                    p for stage in stages if stage in chain for p in chain[stage].parents.values()
                ]
                label = run.dataset_name if rule in {"ingest", "read_truth"} else run.folder
                needs = earlier_jobs(parents, rule)
                self.jobs[rule].setdefault(key, Job(label, needs, {"stages": {stages[-1]: key}}))

        description = _description(
            run, outline, inputs["truth"] | inputs["calibrate"] | inputs.get("link", {})
        )
        key = digest(keys, description, code_key("subspectra.export.run_folder"))
        task = {"key": key, "folder": run.folder, "stages": keys, "description": description}
        self.jobs["export"][key] = Job(run.folder, earlier_jobs([*keys], "export"), task)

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


def _description(run: Run, outline: Outline, inputs: Mapping[str, str]) -> dict[str, Any]:
    """What the results say about how they were made."""
    method = find_method(run.settings.method).suited(outline.on_grid)
    settings = run.settings.model_dump(mode="json", exclude={"datasets", "sweep"})
    sections = {key: settings.pop(key) for key in ("features", "graph", "fit")}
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
