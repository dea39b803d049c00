"""The size and mean spectrum of each cluster, and the most unusual spots."""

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
    deviations: np.ndarray
    bands: np.ndarray
    wavelengths_nm: np.ndarray | None
    oddities: Oddities


def run(ingest: Dataset, clean: Cleaned, distance: Assigned) -> Profiles:
    data, legend = clean.physical(ingest).first_only(), distance.legend
    labels, n_rows = labels_of(distance.data), len(legend.entries) + 1
    origin = data.take(np.array([data.mask.argmax()]))[0]  # keeps the sums of squares small

    def moments(block: Block) -> np.ndarray:
        members = membership(legend.places(labels[block.span.samples]), n_rows)
        shifted = block.flat - origin
        sums = members @ shifted
        squares = members @ np.square(shifted, out=shifted)
        return np.column_stack([np.bincount(members.indices, minlength=n_rows), sums, squares])[1:]

    totals = np.sum(list(data.scan(moments)), axis=0)
    sizes = totals[:, 0].astype(int)
    first, second = np.hsplit(totals[:, 1:] / np.where(sizes, sizes, np.nan)[:, None], 2)
    return Profiles(
        sizes,
        first + origin,
        np.sqrt(np.maximum(second - first**2, 0)),
        data.first.positions,
        data.first.wavelengths_nm,
        Oddities.of(distance.data),
    )
