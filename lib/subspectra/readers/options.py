"""The settings that say which files make a dataset, and how to read them."""

import glob
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    StrictBool,
    model_validator,
)

from subspectra.strict import Strict


def _path_as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _ascending(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError(f"the start of {list(ends)} must be below its end")
    return ends


SourceText: TypeAlias = Annotated[str, BeforeValidator(_path_as_text), Field(min_length=1)]
Sources: TypeAlias = SourceText | Annotated[list[SourceText], Field(min_length=1)]
Interval: TypeAlias = Annotated[tuple[float, float], AfterValidator(_ascending)]
IndexRange: TypeAlias = Annotated[tuple[NonNegativeInt, NonNegativeInt], AfterValidator(_ascending)]
Column: TypeAlias = int | str


class Window(Strict):
    """A part of a scene, in pixels or in map coordinates."""

    rows: IndexRange | None = None
    """First row and end row. They count from 0, and the end is excluded."""
    cols: IndexRange | None = None
    """First column and end column. They count from 0, and the end is excluded."""
    x: Interval | None = None
    """West and east edges, in the scene's coordinate system."""
    y: Interval | None = None
    """South and north edges, in the scene's coordinate system."""

    @model_validator(mode="after")
    def _has_one_unit(self) -> Self:
        if (self.rows or self.cols) and (self.x or self.y):
            raise ValueError("give rows and cols, or x and y, but not both")
        return self


class Bands(Strict):
    """Which bands of the first view to use. Indices count from 0, as stored in the file."""

    keep: list[NonNegativeInt] | None = None
    """Use only the bands with these indices."""
    range_nm: Interval | None = None
    """Use only the bands from this wavelength to that one, both included."""
    drop: list[NonNegativeInt] = Field(default=[])
    """Leave out the bands with these indices."""
    drop_nm: list[Interval] = Field(default=[])
    """Leave out these wavelength ranges, such as `[[1340, 1460], [1790, 1960]]`."""
    drop_noisy: bool = True
    """Leave out bands that hold mostly noise."""


class Table(Strict):
    """How to read CSV, TSV and xlsx files. A column is a name, or an index from 0; -1 is last."""

    label_column: StrictBool | Column = True
    """The column of classes, which is never a feature. `true` finds it; `false` means none."""
    id_column: StrictBool | Column = True
    """The column of sample names, which is never a feature. `true` finds it; `false` means none."""
    ignore_columns: list[Column] = Field(default=[])
    """Other columns that are not features."""
    header: bool | None = None
    """Whether the first row of the table names the columns. Found from the file by default."""
    delimiter: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    """The character between cells. Found from the file by default."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark; the other mark then groups thousands. Found from the file by default."""
    encoding: str = "utf-8-sig"
    """The text encoding, such as `cp1252` or `utf-16`."""


class DataOptions(Strict):
    """A source is a file, a folder of pictures, a glob, or `FILE::NAME` for a part of a file."""

    data: Sources | None = None
    """A source, or a list of them: tiles, flight lines or parts that share one set of clusters."""
    views: dict[str, Sources] = Field(default={})
    """A source for each named view of the same samples, instead of `data` or in addition to it."""
    use_views: Annotated[list[NonNegativeInt | str], Field(min_length=1)] | None = None
    """Use only these views, by name or by index from 0."""
    truth: Sources | None = None
    """Reference labels, for scoring only: rasters, polygons, a variable or a table's column."""
    mask: Sources | None = None
    """Cluster only the pixels where this raster is not 0, or inside these polygons."""
    presence: SourceText | dict[str, Sources] | None = None
    """Which samples have each view: a table of 1 and 0 with a column for each view, or a source
    for each view that has holes. On a scene, that is a raster or polygons, read like `mask`."""
    paired: SourceText | None = None
    """A column with 1 for each sample whose views are known to belong together, and else 0."""
    window: Window | None = None
    """Cluster only this part of the scene."""
    bands: Bands = Bands()
    """Which bands to use."""
    nodata: float | None = None
    """The stored value that marks missing data in the first view, instead of the file's own."""
    stack: bool | None = None
    """Whether the files of the first view are bands of one scene, rather than tiles."""
    band_axis: Literal[0, 1, 2] | None = None
    """Which axis of a 3-D array holds the bands. By default the last, unless the file says."""
    shape: tuple[PositiveInt, PositiveInt] | None = None
    """Rows and columns of a scene that is stored as a bands × pixels or pixels × bands matrix."""
    image_shape: Annotated[tuple[PositiveInt, ...], Field(min_length=2, max_length=3)] | None = None
    """Height, width and optionally channels, when each sample is a picture."""
    pixel_order: Literal["rows", "columns"] | None = None
    """How the pixels of `shape` or `image_shape` run: by columns in .mat files, else by rows."""
    samples_in: Literal["rows", "columns"] | None = None
    """Whether a matrix has its samples in rows or in columns. Found from the file by default."""
    table: Table = Table()
    """How to read tables."""

    @model_validator(mode="after")
    def _names_data(self) -> Self:
        if self.data is None and not self.views:
            raise ValueError("give `data` or `views`")
        if self.shape and self.image_shape:
            raise ValueError("give `shape` for a scene or `image_shape` for pictures, but not both")
        return self

    def rooted(self, base: Path) -> Self:
        """The same options with absolute sources, taking relative ones to start at `base`."""

        def root(sources: Sources | None) -> Sources | None:
            if isinstance(sources, list):
                return [root_source(source, base) for source in sources]
            return sources and root_source(sources, base)

        changes: dict[str, Any] = {
            key: {name: root(of) for name, of in given.items()}
            if isinstance(given, dict)
            else root(given)
            for key in ("data", "views", "truth", "mask", "presence", "paired")
            if (given := getattr(self, key))
        }
        return self.model_copy(update=changes)


def root_source(source: str, base: Path) -> str:
    text, separator, name = source.partition("::")
    given, base = Path(text).expanduser(), base.absolute()
    if is_pattern(given, base):
        base = Path(glob.escape(str(base)))
    return f"{base / given}{separator}{name}"


def is_pattern(path: Path, base: Path = Path()) -> bool:
    """A path that exists is meant literally, even if it has brackets."""
    return any(sign in str(path) for sign in "*?[") and not (base / path).exists()
