"""Reading config files, and expanding them into the runs that they ask for."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from subspectra.errors import SettingsError
from subspectra.settings import Config, DatasetSettings, RunSettings
from subspectra.strict import checked, suggestion


@dataclass(frozen=True)
class Run:
    """One method on one dataset with one seed: a row of the summary."""

    dataset_name: str
    name: str
    seed: int
    dataset: DatasetSettings
    settings: RunSettings

    @property
    def folder(self) -> str:
        return f"{self.dataset_name}/{self.name}/seed-{self.seed}"


def parse_yaml(text: str | bytes, source: object) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = " ".join(str(getattr(error, "problem", error)).split())
        raise SettingsError(f"{source}{place} is not valid YAML: {problem}. Correct it.") from None


def read_config(path: Path) -> dict[str, Any]:
    try:
        given = parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise SettingsError(
            f"Cannot read the config {path}: {error.strerror}. Check the path."
        ) from None
    if not isinstance(given, dict):
        raise SettingsError(f"{path} holds no settings. A config needs at least `datasets:`.")
    return given


def anchored(given: Mapping[str, Any], folder: Path) -> Config:
    """Check a config that lives in `folder`, and make its own paths absolute."""
    config = checked(Config, given)
    base = folder.absolute() / Path(config.relative_to).expanduser()
    paths = {
        "relative_to": base,
        "output": base / Path(config.output).expanduser(),
        "data_root": base / _data_root(config.data_root),
    }
    return config.model_copy(update={key: str(path.resolve()) for key, path in paths.items()})


def _data_root(given: str) -> Path:
    if not given.startswith("package:"):
        return Path(given).expanduser()
    package, _, folder = given.removeprefix("package:").partition("/")
    found = find_spec(package) if package.isidentifier() else None
    if found is None or found.origin is None:
        raise SettingsError(f"data_root names the package {package!r}. Install it first.")
    return Path(found.origin).parent / folder


def expand(config: Config) -> list[Run]:
    runs = []
    for name, settings in config.runs.items():
        for wanted in settings.datasets or []:
            if wanted not in config.datasets:
                raise SettingsError(
                    f"runs.{name}.datasets lists the unknown dataset {wanted!r}. "
                    + suggestion(wanted, config.datasets)
                )
    for dataset_name, (name, settings) in product(config.datasets, config.runs.items()):
        if dataset_name in (settings.datasets or config.datasets):
            for suffix, dataset, variant in _sweep(config.datasets[dataset_name], settings, name):
                dataset = dataset.rooted(Path(config.data_root))
                runs += [
                    Run(dataset_name, name + suffix, seed, dataset, variant)
                    for seed in config.seeds
                ]
    folders: set[str] = set()
    for run in runs:
        if run.folder.lower() in folders:  # some file systems ignore case
            raise SettingsError(f"Two runs would write {run.folder}. Remove the repeated one.")
        folders.add(run.folder.lower())
    return runs


def _sweep(
    dataset: DatasetSettings, run: RunSettings, name: str
) -> Iterator[tuple[str, DatasetSettings, RunSettings]]:
    for values in product(*run.sweep.values()):
        changes = dict(zip(run.sweep, values, strict=True))
        of_dataset, of_run = (model.model_dump(exclude_unset=True) for model in (dataset, run))
        for key, value in changes.items():
            set_run_or_dataset_key(of_dataset, of_run, key, value)
        yield (
            "".join(f"@{key}={_in_name(value)}" for key, value in changes.items()),
            checked(DatasetSettings, of_dataset, f"runs.{name}.sweep") if changes else dataset,
            checked(RunSettings, of_run, f"runs.{name}.sweep") if changes else run,
        )


def _in_name(value: Any) -> str:
    text = (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    )
    return text.replace("/", "_").replace("\\", "_").replace('"', "")


def set_run_or_dataset_key(
    dataset: dict[str, Any], run: dict[str, Any], key: str, value: Any
) -> None:
    head = key.partition(".")[0]
    known = [*DatasetSettings.model_fields, *RunSettings.model_fields]
    if head not in known:
        raise SettingsError(f"Unknown setting {key}. {suggestion(head, known)}")
    set_key(dataset if head in DatasetSettings.model_fields else run, key, value)


def set_key(settings: dict[str, Any], dotted: str, value: Any) -> None:
    *sections, last = dotted.split(".")
    for section in sections:
        if not isinstance(settings.get(section), dict):
            settings[section] = {}
        settings = settings[section]
    settings[last] = deepcopy(value)
