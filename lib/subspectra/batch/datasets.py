"""A batch's rows as checked settings."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from subspectra.batch import Row
from subspectra.batch.files import distinct_names, rows_of_files
from subspectra.errors import InputError, SettingsError
from subspectra.overrides import is_path_key, set_key
from subspectra.readers.sources import Source, as_list
from subspectra.settings import Batch, Config, DatasetSettings, usable_as_folder
from subspectra.strict import checked


@dataclass(frozen=True)
class Member:
    """A dataset of a config."""

    settings: DatasetSettings
    run_changes: dict[str, Any] = field(default_factory=dict)  # dotted, for each of its runs
    place: str = "datasets"


def members_of(config: Config) -> dict[str, Member]:
    """The listed datasets, and then those of the batch."""
    members = {name: Member(settings) for name, settings in config.datasets.items()}
    if not (batch := config.batch):
        return members
    places = {name.lower(): f"datasets.{name}" for name in members}
    for row in _rows(batch, config):
        try:
            if row.name.lower() in places:  # some file systems ignore case
                raise ValueError(
                    f"the name {row.name!r} is taken by {places[row.name.lower()]}. Give each "
                    "dataset its own, in a sample sheet's column `name`."
                )
            places[row.name.lower()] = row.place
            members[usable_as_folder(row.name)] = _member(row, batch.defaults)
        except ValueError as error:
            raise SettingsError(f"{row.place}: {str(error).rstrip('.')}.") from None
    return members


def _rows(batch: Batch, config: Config) -> list[Row]:
    root = Path(config.data_root)
    if not batch.sheet:
        if rows := rows_of_files(as_list(batch.files), root, Path(config.output)):
            return rows
        raise InputError(f"{batch.files} matches only Subspectra's own results. Check the path.")

    from subspectra.batch.sheet import read_sheet

    rows = read_sheet(batch.sheet, batch.ignore_columns, batch.encoding)
    sources = {row.place: _first_source(row, root) for row in rows if not row.name}
    names = dict(zip(sources, distinct_names([*sources.values()], [1] * len(sources)), strict=True))
    return [replace(row, name=row.name or names[row.place]) for row in rows]


def _first_source(row: Row, root: Path) -> Source:
    for key, value in row.changes.items():
        if key == "data" or key.startswith("views."):
            path = root / str(value[0] if isinstance(value, list) and value else value)
            path = Path(str(path).partition("::")[0])
            return Source(path.parent if "*" in path.name else path)
    raise InputError(f"{row.place} names no file. Fill in its data, or remove the row.")


def _member(row: Row, defaults: Mapping[str, Any]) -> Member:
    dataset = {
        key: _with_name(value, row.name) if is_path_key(key) else deepcopy(value)
        for key, value in defaults.items()
    }
    run_changes = {}
    for key, value in row.changes.items():
        if key.partition(".")[0] in DatasetSettings.model_fields:
            set_key(dataset, key, value)
        else:
            run_changes[key] = value
    if not {"data", "views"} & set(dataset):
        raise ValueError("it names no file. Fill in its data, or remove the row")
    return Member(checked(DatasetSettings, dataset), run_changes, row.place)


def _with_name(sources: Any, name: str) -> Any:
    if isinstance(sources, dict):
        return {key: _with_name(source, name) for key, source in sources.items()}
    if isinstance(sources, list):
        return [_with_name(source, name) for source in sources]
    return sources.replace("{name}", name) if isinstance(sources, str) else sources
