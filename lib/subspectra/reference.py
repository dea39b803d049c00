"""The settings reference and the config schema, generated from the settings models.

`python -m subspectra.reference` rewrites both in a checkout.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic_core import to_jsonable_python

from subspectra.bundled import ROOT
from subspectra.methods.declaration import SECTIONS, FeatureSettings, GraphSettings, Method
from subspectra.methods.deep.settings import PretrainSettings
from subspectra.methods.registry import METHODS, find_method
from subspectra.settings import Config, DatasetSettings, RunSettings
from subspectra.strict import Strict


def generated_files() -> dict[Path, str]:
    return {
        ROOT / "docs" / "settings.md": "\n".join(_reference()),
        ROOT / "config" / "schema.json": json.dumps(Config.model_json_schema(), indent=1) + "\n",
    }


def _reference() -> Iterator[str]:
    yield "# Settings\n\nGenerated from the code by `python -m subspectra.reference`.\n"
    yield from _table("## Top level", _rows(Config, skip={"datasets", "runs"}))
    yield from _table("## `datasets.NAME`", _rows(DatasetSettings))
    shared = [*_rows(FeatureSettings, "features."), *_rows(GraphSettings, "graph.")]
    shared += _rows(PretrainSettings, "pretrain.")
    yield from _table("## `runs.NAME`", iter([*_rows(RunSettings, skip=set(SECTIONS)), *shared]))
    yield "## Each method\n\nIts own settings, and where its defaults differ from those above.\n"
    owners: dict[type[Strict], str] = {}
    for name in METHODS:
        method = find_method(name)
        yield f"### `{name}`\n\n{method.summary}\n"
        for place, on_grid in {"On a scene": True, "Otherwise": False}.items():
            yield f"- {place}: {_differences(method.suited(on_grid))}."
        yield ""
        if (
            earlier := owners.setdefault(method.fit_settings, name)
        ) != name and method.fit_settings.model_fields:
            yield f"Its `fit` keys are those of `{earlier}`.\n"
        elif method.fit_settings.model_fields:
            yield from _table(None, _rows(method.fit_settings, "fit."))


def _differences(method: Method) -> str:
    changed: Mapping[str, Any] = {
        f"{section}.{key}": value
        for section, values in method.defaults.items()
        for key, value in values.items()
    } | ({"smoothing": method.smoothing} if method.smoothing else {})
    listed = [f"`{key}: {_shown(value)}`" for key, value in changed.items()]
    return ", ".join(listed + ["no graph"] * ("graph" not in method.defaults))


def _table(heading: str | None, rows: Iterator[str]) -> Iterator[str]:
    if heading:
        yield f"{heading}\n"
    yield "| Key | Default | Meaning |\n|---|---|---|"
    yield from rows
    yield ""


def _rows(model: type[Strict], prefix: str = "", skip: set[str] | None = None) -> Iterator[str]:
    for key, field in model.model_fields.items():
        if key in (skip or ()):
            continue
        kinds = field.annotation, *get_args(field.annotation)
        nested = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Strict)]
        default = "" if nested or field.default is None else f"`{_shown(field.default)}`"
        meaning = " ".join((field.description or "").split())
        if choices := [f"`{kind}`" for kind in kinds if isinstance(kind, str)]:
            meaning += f" One of {', '.join(choices)}."
        yield f"| `{prefix}{key}` | {default} | {meaning} |"
        if nested:
            yield from _rows(nested[0], f"{prefix}{key}{'[]' * isinstance(field.default, list)}.")


def _shown(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(to_jsonable_python(value))


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
