"""A chart, described once. The page draws it with Plotly, and `export.figures` with Matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass
from math import isfinite
from typing import Any, Literal

import numpy as np

Numbers = Sequence[float] | np.ndarray
ACCENT, MUTED = "#2060c8", "#7b8494"
HEAT_COLOURS = ("#ffffff", "#8db4ee", "#123a7d")


@dataclass(frozen=True)
class Series:
    """NaN breaks a line. Bars lie on their side, with their names in `x`."""

    name: str
    colour: str
    x: Numbers | Sequence[str]
    y: Numbers
    style: Literal["line", "marked", "dashed", "points", "mark", "bars"] = "line"
    spread: Numbers | None = None  # on each side of y: a band, or bars on a marked line
    cluster: int | None = None  # its place in the legend, from 1, so that it follows isolation
    only_isolated: bool = False
    texts: Sequence[str] | None = None  # names each point


@dataclass(frozen=True)
class Heat:
    values: np.ndarray  # rows × columns, from 0 to 1
    meaning: str
    rows: Sequence[str]
    cols: Sequence[str]
    texts: Sequence[Sequence[str]] | None = None  # for each cell
    edges: Numbers | None = None  # the names are then of blocks of cells, which lie between these


@dataclass(frozen=True)
class Chart:
    name: str  # of its file
    title: str
    caption: str
    x_label: str
    y_label: str
    series: Sequence[Series] = ()
    heat: Heat | None = None
    log_x: bool = False
    log_y: bool = False
    whole_x: bool = False  # only whole numbers are marked
    legend: bool = True


def as_json(value: Any) -> Any:
    """With the digits that a screen can show, and null for what is not finite."""
    if is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        return as_json(value.tolist())
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_json(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.5g}") if isfinite(value) else None
    return value
