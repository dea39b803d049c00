"""From a config to jobs. Planning reads settings and file headers, never values."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from subspectra.chain import Link, Outline, build_chain, standing_for, uses_of_truth
from subspectra.config import Run, expand, folders_of
from subspectra.errors import InputError, SettingsError, SubspectraError
from subspectra.keys import digest
from subspectra.keys.code import code_key
from subspectra.keys.files import fingerprints_of
from subspectra.keys.inputs import fingerprints, look_at
from subspectra.methods.declaration import SECTIONS
from subspectra.methods.registry import find_method
from subspectra.overviews import final_rule
from subspectra.readers.options import DataOptions
from subspectra.readers.sources import data_paths, files_in
from subspectra.review.edits_file import edits_in
from subspectra.scheduling import estimates
from subspectra.scheduling.estimates import Estimate, Size
from subspectra.scheduling.schedule import FINAL_RULES, Job, Ref, Schedule
from subspectra.settings import CLUSTERING_KEYS, Config, DatasetSettings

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


class Plan(Schedule):
    """Every job of a config, whether done or not."""

    def __init__(self, config: Config) -> None:
        super().__init__(folders_of(config), jobs={rule: {} for rule in [*RULES, "export"]})
        self.estimates: dict[Ref, Estimate] = {}
        self.failures: list[dict[str, str]] = []
        self._headers: dict[str, dict[str, Any] | SubspectraError] = {}
        self._sizes: list[Size] = []  # of each run's dataset
        runs = expand(config)
        self.is_batch = bool(config.batch) or len({run.dataset_name for run in runs}) > 1
        model = _model_files(config.model, runs) if config.model else None
        results = []
        for run in runs:
            with _about(run):
                try:
                    results.append(self._add_applying(run, *model) if model else self._add_run(run))
                except (SubspectraError, OSError) as error:
                    if not self.is_batch:
                        raise
                    _check_settings(run)
                    failure = {"dataset": run.dataset_name, "run": "" if model else run.name}
                    self.failures.append(failure | {"message": str(error)})
        if not results:
            raise InputError("{dataset}: {message}".format(**self.failures[0]))
        self._add_final(config, results)

    def _add_final(self, config: Config, results: list[Ref]) -> None:
        rule, settings = final_rule(config), config.model_dump(mode="json", exclude_unset=True)
        code = code_key(FINAL_RULES[rule].partition(":")[0])
        key = digest(results, self.failures, config.credits, code)
        task = {
            "key": key,
            "runs": [self[ref].task for ref in results],
            "lineages": {ref[1]: self.lineage(ref) for ref in results},
            "failures": self.failures,
            "is_batch": self.is_batch,
            "credits": config.credits,
            "config": settings,
        }
        self._add_job(
            (rule, key), Job(rule, tuple(results), task), estimates.of_report(self._sizes)
        )

    def _add_job(self, ref: Ref, job: Job, estimate: Estimate) -> Ref:
        if ref not in self.estimates:
            self[ref], self.estimates[ref] = job, estimate
        return ref

    def _add_applying(self, run: Run, model: str, model_files: Mapping[str, str]) -> Ref:
        options = _options(run.dataset)
        size = self._add_size(options)
        files = self._files(options, "data") | self._reading("calibrate", run.dataset, options)[1]
        task = {
            "folder": run.dataset_name,
            "stages": {},
            "description": {"dataset": run.dataset_name, "run": ""},
            "model": model,
            "dataset": run.dataset.model_dump(mode="json", exclude_unset=True),
            "inputs": {**files, **_library_files(run.dataset), **model_files},
        }
        key = digest(task, code_key("subspectra.cli.scatter"))
        job = Job(run.dataset_name, (), task | {"key": key})
        return self._add_job(("apply_model", key), job, estimates.of_applying(size))

    def _add_run(self, run: Run) -> Ref:
        options = _options(run.dataset)
        header, size = self._look_at(DataOptions(**options)), self._add_size(options)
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
        all_files |= _library_files(run.dataset)
        self._add_stage_jobs(run, chain, keys, size)

        description = _description(run, outline, all_files)
        key = digest(keys, description, code_key("subspectra.export.run_folder"))
        stages = {stage: keys[standing_for(stage, chain)] for stage in keys}
        task = {"key": key, "folder": run.folder, "stages": stages, "description": description}
        job = Job(run.folder, _jobs_for(chain, keys, "export"), task)
        return self._add_job(("export", key), job, estimates.of_export(chain, size))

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
            return {}, {path: mark for scan in scans for path, mark in scan.items()}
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

    def _add_size(self, options: Mapping[str, Any]) -> Size:
        given = DataOptions(**options)
        self._sizes.append(Size.of(self._look_at(given), given))
        return self._sizes[-1]

    def _add_stage_jobs(
        self, run: Run, chain: Mapping[str, Link], keys: Mapping[str, str], size: Size
    ) -> None:
        for rule, stages in RULES.items():
            if key := keys.get(stages[-1]):
                own = {stage: keys[stage] for stage in stages if stage in chain}
                needs = _jobs_for((p for s in own for p in chain[s].parents.values()), keys, rule)
                label = run.dataset_name if rule in {"ingest", "read_truth"} else run.folder
                parts = (estimates.of_stage(stage, chain, size) for stage in own)
                job = Job(label, needs, {"stages": own})
                self._add_job((rule, key), job, estimates.in_turn(parts))

    def _look_at(self, options: DataOptions) -> dict[str, Any]:
        if (known := options.model_dump_json()) not in self._headers:
            try:
                self._headers[known] = look_at(options, self.folders.work / "headers")
            except SubspectraError as error:
                self._headers[known] = error
        if isinstance(header := self._headers[known], SubspectraError):
            raise header
        return header

    def _add_node(self, stage: str, link: Link, keys: Mapping[str, str], inputs: Any) -> str:
        modules = [f"subspectra.stages.{stage}", "subspectra.store"]
        if "implementation" in link.settings:
            modules.append(link.settings["implementation"].partition(":")[0])
        parents = {name: keys[parent] for name, parent in link.parents.items()}
        node = {"stage": stage, "settings": link.settings, "parents": parents}
        key = digest(node, inputs, code_key(*modules))
        self.nodes[key] = node | {"inputs": inputs}
        return key


def _options(dataset: DatasetSettings) -> dict[str, Any]:
    return dataset.model_dump(
        mode="json", include=set(DataOptions.model_fields), exclude={"bands": {"drop_noisy"}}
    )


def _library_files(dataset: DatasetSettings) -> dict[str, str]:
    library = dataset.spectral_library
    return fingerprints_of(data_paths(DataOptions(data=library))) if library else {}


def _model_files(model: str, runs: Iterable[Run]) -> tuple[str, dict[str, str]]:
    from subspectra.model import load_model

    load_model(model)  # so that a wrong path is one message, and not one for each file
    for run in runs:
        if settled := sorted((CLUSTERING_KEYS | {"truth"}) & run.dataset.model_fields_set):
            raise SettingsError(f"{run.dataset_name}: a `model` takes no {settled[0]}. Remove it.")
    folder = inner if (inner := Path(model) / "model.zarr").is_dir() else Path(model)
    return str(folder), fingerprints_of(files_in(folder))


def _check_settings(run: Run) -> None:
    """Those that would suit no data at all are the config's fault, and not a scene's."""
    method, sections = (
        find_method(run.settings.method),
        run.settings.model_dump(include={*SECTIONS}),
    )
    with suppress(SettingsError):
        method.suited(False).resolve(sections, False)
        return
    method.suited(True).resolve(sections, True, f"runs.{run.name}")


@contextmanager
def _about(run: Run) -> Iterator[None]:
    try:
        yield
    except SubspectraError as error:
        raise type(error)(f"{run.dataset_name}: {error}") from None


def _jobs_for(stages: Iterable[str], keys: Mapping[str, str], own_rule: str) -> tuple[Ref, ...]:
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
