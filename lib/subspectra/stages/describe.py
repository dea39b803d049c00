"""The size, mean spectrum and spread of each cluster, and the most unusual spots."""

from functools import reduce

import numpy as np

from subspectra.blocks import Block
from subspectra.dataset import Dataset
from subspectra.partition.kmeans import membership
from subspectra.partition.nearest import labels_of
from subspectra.record import Record
from subspectra.review.spots import Oddities
from subspectra.stages.assign import Assigned
from subspectra.stages.clean import Cleaned


class Profiles(Record):
    """A row for each entry of the legend, in the first view. An empty one's spectrum is NaN."""

    sizes: np.ndarray
    means: np.ndarray
    deviations: np.ndarray  # standard deviations
    bands: np.ndarray
    wavelengths_nm: np.ndarray | None
    oddities: Oddities


def run(ingest: Dataset, clean: Cleaned, distance: Assigned) -> Profiles:
    data, legend = clean.physical(ingest).first_only(), distance.legend
    labels, n_rows = labels_of(distance.data), len(legend.entries) + 1
    origin = data.take(np.array([data.mask.argmax()]))[0]  # keeps the float32 sums small

    def moments(block: Block) -> np.ndarray:
        places = legend.places(labels[block.span.samples])
        members, offsets = membership(places, n_rows), block.flat - origin
        counts = np.bincount(places, minlength=n_rows)[:, None].astype(float)
        sums = members @ offsets
        # Around the block's own means: squares around the origin would drown a small spread.
        means = sums / counts.clip(1)
        offsets -= means.astype(offsets.dtype)[places]
        squares = members @ np.square(offsets, out=offsets) + counts * means**2
        return np.stack(np.broadcast_arrays(counts, sums, squares))[:, 1:]

    counts, sums, squares = reduce(np.add, data.scan(moments))
    means, mean_squares = (total / np.where(counts, counts, np.nan) for total in (sums, squares))
    return Profiles(
        counts[:, 0].astype(int),
        means + origin,
        np.sqrt((mean_squares - means**2).clip(0)),
        data.first.positions,
        data.first.wavelengths_nm,
        Oddities.of(distance.data),
    )
