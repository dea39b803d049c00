"""Named arrays in a container file, and which of them the user means."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np

from subspectra.errors import InputError
from subspectra.readers.raster import shape_text
from subspectra.readers.sources import Source

_LABEL_WORDS = r"y|gt|gnd|grd|truth|groundtruth|\w*labels?|targets?|class(es)?|category|species"
_LABEL_NAME = re.compile(rf"(?:^|[\W_])({_LABEL_WORDS})(?:$|[\W_\d])", re.IGNORECASE)
_MAX_LISTED = 12


@dataclass(frozen=True, eq=False)
class Variable:
    """Members of groups, structs and cells are named like `group/member` and `cell/0`."""

    name: str
    shape: tuple[int, ...]
    part: Callable[[Any], Any]  # reads what an index selects; sparse matrices come whole
    is_numeric: bool = True
    attributes: Mapping[str, Any] = field(default_factory=dict)
    dimensions: tuple[str, ...] = ()
    chunks: tuple[int, ...] | None = None
    dtype: np.dtype | None = None  # None if only loading tells

    def __str__(self) -> str:
        return f"{self.name} ({shape_text(self.shape)})"

    @property
    def leaf(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def rank(self) -> int:
        """The number of axes longer than 1, since MATLAB has no vectors."""
        return sum(side != 1 for side in self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_named_as_labels(self) -> bool:
        return is_label_name(self.name)

    def load(self) -> Any:
        return self.part(...)


def is_label_name(name: str) -> bool:
    return bool(_LABEL_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)))


def loaded(name: str, array: Any) -> Variable:
    def part(index: Any) -> Any:
        return array[index] if isinstance(array, np.ndarray) else array

    return Variable(name, array.shape, part, array.dtype.kind in "biufc")


@dataclass(frozen=True, eq=False)
class Container:
    source: Source
    variables: list[Variable]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    image_shape: tuple[int, ...] | None = None  # if the format is one for pictures

    def find(self, *leaves: str) -> list[Variable]:
        return [variable for variable in self.variables if variable.leaf.lower() in leaves]

    def offered(self) -> list[Variable]:
        """The variables that the source names, or else all of them."""
        name = (self.source.name or "").strip("/")
        if not name:
            return self.variables
        found = [v for v in self.variables if v.name == name or v.name.startswith(f"{name}/")]
        found = found or [variable for variable in self.variables if variable.leaf == name]
        if not found:
            raise self.undecided(f"has no variable {name!r}; it holds", self.variables)
        return found

    def undecided(self, problem: str, variables: Iterable[Variable]) -> InputError:
        names = [str(variable) for variable in variables]
        more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
        listed = ", ".join(names[:_MAX_LISTED]) + more or "nothing"
        return InputError(
            f"{self.source.path} {problem}: {listed}. Pick one as {self.source.path.name}::NAME."
        )

    def only(self, candidates: list[Variable], wanted: str) -> Variable:
        if len(candidates) > 1:
            raise self.undecided(f"has several variables that could be {wanted}", candidates)
        if not candidates:
            raise self.undecided(
                f"has no variable that could be {wanted}; it holds", self.variables
            )
        return candidates[0]


def preferring(variables: list[Variable], test: Callable[[Variable], object]) -> list[Variable]:
    """Those that pass the test, or all if none does."""
    return [variable for variable in variables if test(variable)] or variables


def text_of(value: Any) -> str:
    """An attribute or string variable, which may be bytes and may be wrapped in an array."""
    item = np.asarray(value).ravel()[0]
    return item.decode(errors="replace") if isinstance(item, bytes) else str(item)
