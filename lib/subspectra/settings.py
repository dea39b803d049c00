"""The settings of a config file, declared once."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from subspectra.export.options import Presentation
from subspectra.methods.declaration import OddSize
from subspectra.methods.deep.settings import EmbedSettings, RucSettings
from subspectra.methods.registry import DEFAULT_METHOD
from subspectra.methods.sure import SureSettings
from subspectra.readers.options import DataOptions, Sources, SourceText, root_source
from subspectra.strict import Strict

RESERVED_NAMES = {
    "applied.csv",
    "cache",
    "config.yaml",
    "report.html",
    "report-files",
    "summary.csv",
}


def usable_as_folder(name: str) -> str:
    if not name.isprintable():
        raise ValueError(f"{name!r} names a folder, so it cannot hold invisible characters")
    if name[:1] in {"", "."} or {"/", "\\"} & set(name):
        raise ValueError(f"{name!r} names a folder, so it cannot hold a slash or start with a dot")
    if name.lower() in RESERVED_NAMES:
        raise ValueError(f"the name {name!r} is taken by an output, so choose another")
    return name


Name = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(usable_as_folder)]


class Threshold(Strict):
    """Keeps the samples whose value in one band or index lies within bounds."""

    index: Literal["ndvi", "ndwi", "ndmi"] | None = None
    """A normalised difference: of 800 and 670 nm, 560 and 860 nm, or 860 and 1610 nm."""
    difference_nm: tuple[float, float] | None = None
    """The normalised difference (first - second) / (first + second) of these wavelengths."""
    band_nm: float | None = None
    """The band nearest to this wavelength, in physical units."""
    band: NonNegativeInt | None = None
    """The band with this index in the file, from 0."""
    above: float | None = None
    """The value must be greater than this."""
    below: float | None = None
    """The value must be less than this."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if [self.index, self.difference_nm, self.band_nm, self.band].count(None) != 3:
            raise ValueError("give one of index, difference_nm, band_nm and band")
        if self.above is None and self.below is None:
            raise ValueError("give above, below or both")
        return self


class MaskRules(Strict):
    thresholds: list[Threshold] = []
    """A sample must pass all of these."""
    remove_background: bool = False
    """Leave out what resembles the scan's border."""
    erode: NonNegativeInt = 0
    """Also leave out this many pixels along the edge of what the rules, or else the mask, keep."""


class Simulation(Strict):
    missing: float = Field(default=0, ge=0, le=1)
    """The share of the samples that lose one view, chosen at random."""
    unaligned: float = Field(default=0, ge=0, le=1)
    """The share of the samples among which every view but the first is shuffled."""
    seed: NonNegativeInt | None = None
    """Seeds the damage. By default, the run's seed does."""


class Preparation(Strict):
    """What a dataset needs besides being read."""

    n_clusters: PositiveInt | Literal["auto", "truth"] = "auto"
    """How many clusters to find. `truth` counts the reference classes, and flags the run."""
    white: SourceText | None = None
    """A scan of a white reference, which turns counts into reflectance, column by column."""
    dark: SourceText | None = None
    """A scan with the shutter closed, which is subtracted first."""
    must_link: SourceText | None = None
    """For `tmsrl`: a table with two samples on each row that belong together."""
    known_labels: SourceText | None = None
    """For `tmsrl`: labels of some samples, read like `truth`. They link them and name clusters."""
    mask_rules: MaskRules = MaskRules()
    """Masks that are computed from the spectra."""
    equalize_gains: bool = True
    """Bring georeferenced lines that overlap to one brightness."""
    normalize: Literal["none", "unit", "snv"] = "none"
    """Scale each spectrum to length 1, or to mean 0 and standard deviation 1."""
    simulate: Simulation = Simulation()
    """Damage the views on purpose, to measure how well a method bears it."""


# The dataset keys that a saved model has settled.
CLUSTERING_KEYS = {
    "n_clusters",
    "mask_rules",
    "equalize_gains",
    "normalize",
    "must_link",
    "known_labels",
}
EXTRA_SOURCES = ("white", "dark", "must_link", "known_labels", "spectral_library")


class DatasetSettings(Presentation, Preparation, DataOptions):
    def rooted(self, base: Path) -> Self:
        sources = {key: root_source(s, base) for key in EXTRA_SOURCES if (s := getattr(self, key))}
        return super().rooted(base).model_copy(update=sources)


class MethodSettings(Strict):
    """How to cluster a dataset."""

    method: str = DEFAULT_METHOD
    """One of those that `subspectra methods` lists."""
    labelled_only: bool = False
    """Cluster only the samples that the truth labels, as many papers do. This flags the run."""
    links_from_truth: float = Field(default=0, ge=0, lt=1)
    """For `tmsrl`: link this share of the samples by their true class. This flags the run."""
    device: Literal["cpu", "cuda", "auto"] = "cpu"
    """Where PyTorch computes. `auto` takes a GPU if there is one."""
    complete: Literal["quick", "sure", "none"] = "quick"
    """How to pair unaligned views and fill in missing ones. `none` gives such samples label 0."""
    refine: Literal["none", "ruc"] = "none"
    """Train classifiers on the labels that look right, and let them label all samples."""
    smoothing: NonNegativeFloat | Literal["auto"] | None = None
    """Edge-aware smoothing of a scene: 0 is a per-pixel map, 1 is usual, and `auto` picks one of
    the two. By default, `auto` for that method and 0 for the others."""
    majority_filter: Annotated[OddSize, Field(le=31)] = 1
    """Give each pixel the commonest label in the square of this odd size around it."""
    min_patch_size: int = Field(default=1, ge=1, le=1000)
    """Patches of fewer pixels take the labels around them."""
    unclassified_above: PositiveFloat | None = None
    """Samples at a greater distance from their cluster are unclassified. 99% lie within 1."""
    features: dict[str, Any] = {}
    """The method's features."""
    graph: dict[str, Any] = {}
    """The method's neighbour graph, if it has one."""
    pretrain: dict[str, Any] = {}
    """The method's autoencoder, if it has one."""
    fit: dict[str, Any] = {}
    """The method's own settings."""
    sure: SureSettings = SureSettings()
    """For `complete: sure`. The method `sure` takes these keys under `fit`."""
    embed: EmbedSettings = EmbedSettings()
    """The contrastive encoder that `cc`, `spice` and `refine: ruc` start from."""
    ruc: RucSettings = RucSettings()
    """For `refine: ruc`."""


class RunSettings(MethodSettings):
    datasets: Annotated[list[Name], Field(min_length=1)] | None = None
    """The datasets to run on. By default, all."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Dotted run or dataset keys, each with a list of values. Every combination is run."""


class Batch(Strict):
    files: Sources | None = None
    """A glob, or a list of files or globs. Each file is a dataset of its own."""
    sheet: SourceText | None = None
    """A CSV, TSV or xlsx file with a row for each dataset, and a column for each setting."""
    defaults: dict[str, Any] = {}
    """Dataset keys for every file or row. In a path, `{name}` stands for the dataset's name."""
    ignore_columns: list[str] = []
    """The sheet's columns that are no settings, such as remarks."""
    encoding: str = "utf-8-sig"
    """The sheet's text encoding, such as `cp1252` or `utf-16`."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.files is None) == (self.sheet is None):
            raise ValueError("give either `files` or `sheet`")
        return self


class Config(Strict):
    output: str = "results"
    """The folder for the results."""
    cache: str | None = None
    """The cache's folder, which projects may share. By default, `cache` in the output folder."""
    data_root: str = "."
    """Where the datasets' relative paths start. `package:NAME/FOLDER` is in a Python package."""
    relative_to: str = "."
    """Where the config's own relative paths start. By default, the config file's folder."""
    credits: str = ""
    """Text for the foot of the report, such as whose data it shows."""
    seeds: list[NonNegativeInt] = Field(default=[0], min_length=1)
    """Each run is repeated with each seed."""
    datasets: dict[Name, DatasetSettings] = {}
    """The datasets, by name."""
    batch: Batch | None = None
    """More datasets, from a glob or a sample sheet."""
    model: SourceText | None = None
    """A saved model that labels every dataset, instead of `runs` that cluster them."""
    runs: dict[Name, RunSettings] = Field(default={"default": RunSettings()}, min_length=1)
    """The runs, by name. Without any, the default method runs under the name `default`."""

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.datasets or self.batch):
            raise ValueError("the setting datasets is missing, so add it or a `batch`")
        if self.model and {"runs", "seeds"} & self.model_fields_set:
            raise ValueError("a `model` is only applied, so remove `runs` and `seeds`")
        return self
