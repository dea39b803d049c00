"""A dataset from its files, or only a look at their headers."""

from dataclasses import dataclass

from subspectra.dataset import Dataset
from subspectra.readers.assembly import assemble
from subspectra.readers.options import DataOptions
from subspectra.readers.scene import Scene
from subspectra.readers.sources import data_paths, truth_paths
from subspectra.readers.truth import truth_maps, truth_of


@dataclass(frozen=True)
class Header:
    """What planning needs to know about a dataset."""

    kind: str
    n_samples: int  # including those that will turn out to have no data
    n_views: int
    n_features: int  # of all views together
    files: tuple[str, ...]  # those that only opening reveals, such as the sources of a VRT


def read_dataset(options: DataOptions) -> Dataset:
    """Open the data and check its headers. A scene's pixels are read when they are asked for."""
    return assemble(options).dataset()


def look(options: DataOptions) -> Header:
    """Check the data, mask and truth as far as their headers allow."""
    data = assemble(options)
    rasters = []
    if isinstance(data, Scene):
        rasters += [
            *(r for of in data.stored.values() for r in of),
            *filter(None, data.masks or []),
        ]
        rasters += filter(None, truth_maps(data, options) if options.truth else [])
    elif options.truth:
        truth_of(data, options)
    named = {path.absolute() for path in (*data_paths(options), *truth_paths(options))}
    files = sorted({str(file) for raster in rasters for file in raster.files if file not in named})
    n_features = sum(len(choice.kept) for choice in data.choices.values())
    return Header(data.kind, data.n_samples, len(data.choices), n_features, tuple(files))
