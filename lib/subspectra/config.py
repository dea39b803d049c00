"""Reading config files, and expanding them into the runs that they ask for."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from subspectra.batch.datasets import Member, members_of
from subspectra.errors import SettingsError
from subspectra.folders import Folders
from subspectra.overrides import parse_yaml, set_key, set_run_or_dataset_key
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
    if config.cache:
        paths["cache"] = base / _with_variables(config.cache)
    if config.model:
        paths["model"] = base / Path(config.model).expanduser()
    changes: dict[str, Any] = {key: str(path.resolve()) for key, path in paths.items()}
    if config.batch and config.batch.sheet:
        sheet = str(base / Path(config.batch.sheet).expanduser())
        changes["batch"] = config.batch.model_copy(update={"sheet": sheet})
    return config.model_copy(update=changes)


def folders_of(config: Config) -> Folders:
    return Folders(Path(config.output), Path(config.cache) if config.cache else None)


def _with_variables(cache: str) -> Path:
    """Clusters name their scratch storage in a variable."""
    expanded = os.path.expandvars(cache)
    if unset := re.search(r"\$\{?\w+\}?", expanded):
        raise SettingsError(f"cache uses {unset[0]}, which is not set. Set it, or give the path.")
    return Path(expanded).expanduser()


def _data_root(given: str) -> Path:
    if not given.startswith("package:"):
        return Path(given).expanduser()
    package, _, folder = given.removeprefix("package:").partition("/")
    found = find_spec(package) if package.isidentifier() else None
    if found is None or found.origin is None:
        raise SettingsError(f"data_root names the package {package!r}. Install it first.")
    return Path(found.origin).parent / folder


def expand(config: Config) -> list[Run]:
    runs, members = [], members_of(config)
    for name, settings in config.runs.items():
        for wanted in settings.datasets or []:
            if wanted not in members:
                raise SettingsError(
                    f"runs.{name}.datasets lists the unknown dataset {wanted!r}. "
                    + suggestion(wanted, members)
                )
    for (dataset_name, member), (name, settings) in product(members.items(), config.runs.items()):
        if dataset_name in (settings.datasets or members):
            settings = _overridden(settings, member)
            for suffix, dataset, variant in _sweep(member.settings, settings, name):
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


def _overridden(run: RunSettings, member: Member) -> RunSettings:
    if not member.run_changes:
        return run
    given = run.model_dump(exclude_unset=True)
    for key, value in member.run_changes.items():
        set_key(given, key, value)
    try:
        return checked(RunSettings, given)
    except SettingsError as error:
        raise SettingsError(f"{member.place}: {error}") from None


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
