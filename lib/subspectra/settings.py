"""The settings of a config file, declared once."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt

from subspectra.methods.registry import DEFAULT_METHOD
from subspectra.readers.options import DataOptions
from subspectra.strict import Strict

RESERVED_NAMES = {"cache", "config.yaml", "report.html", "summary.csv"}


def _usable_as_folder(name: str) -> str:
    if not name.isprintable() or name[:1] in {"", "."} or {"/", "\\"} & set(name):
        raise ValueError(f"{name!r} names a folder, so it cannot hold a slash or start with a dot")
    if name.lower() in RESERVED_NAMES:
        raise ValueError(f"the name {name!r} is taken by an output, so choose another")
    return name


Name = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(_usable_as_folder)]


class Preparation(Strict):
    """What a dataset needs besides being read."""

    n_clusters: PositiveInt | Literal["truth"]
    """How many clusters to find. `truth` counts the reference classes, and flags the run."""


class DatasetSettings(Preparation, DataOptions):
    pass


class MethodSettings(Strict):
    """How to cluster a dataset."""

    method: str = DEFAULT_METHOD
    """One of those that `subspectra methods` lists."""
    labelled_only: bool = False
    """Cluster only the samples that the truth labels, as many papers do. This flags the run."""
    device: Literal["cpu", "cuda", "auto"] = "cpu"
    """Where PyTorch computes. `auto` takes a GPU if there is one."""
    features: dict[str, Any] = {}
    """The method's features."""
    graph: dict[str, Any] = {}
    """The method's neighbour graph, if it has one."""
    fit: dict[str, Any] = {}
    """The method's own settings."""


class RunSettings(MethodSettings):
    datasets: Annotated[list[Name], Field(min_length=1)] | None = None
    """The datasets to run on. By default, all."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Dotted run or dataset keys, each with a list of values. Every combination is run."""


class Config(Strict):
    output: str = "results"
    """The folder for results and the cache."""
    data_root: str = "."
    """Where the datasets' relative paths start. `package:NAME/FOLDER` is in a Python package."""
    relative_to: str = "."
    """Where a relative `output` or `data_root` starts. By default, the config file's folder."""
    credits: str = ""
    """Text for the foot of the report, such as whose data it shows."""
    seeds: list[NonNegativeInt] = Field(default=[0], min_length=1)
    """Each run is repeated with each seed."""
    datasets: dict[Name, DatasetSettings] = Field(min_length=1)
    """The datasets, by name."""
    runs: dict[Name, RunSettings] = Field(default={"default": RunSettings()}, min_length=1)
    """The runs, by name. Without any, the default method runs under the name `default`."""
