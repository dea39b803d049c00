"""The base of all settings models, and their errors in plain words."""

from collections.abc import Iterable
from difflib import get_close_matches
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from subspectra.errors import SettingsError


class Strict(BaseModel):
    """Unknown keys are errors, and a field's docstring is its entry in the settings reference."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False
    )


Model = TypeVar("Model", bound=Strict)


def checked(model: type[Model], given: Any, where: str = "") -> Model:
    """Validate settings, and turn the first complaint into a message for the user."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = error.errors()
        # A misspelt key also causes a missing one, and is the better clue.
        unknown = [problem for problem in problems if problem["type"] == "extra_forbidden"]
        raise SettingsError(_explain(model, unknown or problems, where)) from None


def _explain(model: type[Strict], problems: list[ErrorDetails], where: str) -> str:
    path, section = _locate(model, problems[0]["loc"])
    name = ".".join(filter(None, [where, *path]))
    if problems[0]["type"] == "extra_forbidden":
        return f"Unknown setting {name}. {suggestion(path[-1], section.model_fields)}"
    if problems[0]["type"] == "missing":
        return f"The setting {name} is missing. Add it."
    # A value that suits no member of a union draws a complaint from each.
    alike = [problem for problem in problems if _locate(model, problem["loc"])[0] == path]
    wishes = "; or ".join(dict.fromkeys(_wish(problem) for problem in alike))
    if problems[0]["type"] == "value_error":
        return f"{name or 'Settings'}: {wishes}."
    return f"{name or 'The settings'} cannot be {problems[0]['input']!r}: {wishes}."


def _wish(problem: ErrorDetails) -> str:
    if problem["type"] in {"model_type", "dict_type"}:
        return "it should be a mapping of `key: value` entries"
    return problem["msg"].removeprefix("Value error, ").replace("Input ", "it ").rstrip(".")


def _locate(model: type[Strict], location: tuple[int | str, ...]) -> tuple[list[str], type[Strict]]:
    """The keys that the user wrote, and the model that holds the last of them."""
    path: list[str] = []
    holder = model
    expected: Any = model
    for key in map(str, location):
        choices = get_args(expected) if get_origin(expected) in {Union, UnionType} else [expected]
        nested = [kind for kind in choices if isinstance(kind, type) and issubclass(kind, Strict)]
        if key in (kind.__name__ for kind in nested):
            continue
        if nested:
            holder = nested[0]
            expected = getattr(holder.model_fields.get(key), "annotation", None)
        elif get_origin(expected) is dict:
            expected = get_args(expected)[1]
        else:
            break
        path.append(key)
    return path, holder


def suggestion(wrong: str, known: Iterable[str]) -> str:
    known = list(known)
    if close := get_close_matches(wrong, known, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from: {', '.join(known)}." if known else "Remove it."
