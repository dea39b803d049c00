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
    bands: np.ndarray
    wavelengths_nm: np.ndarray | None
    oddities: Oddities


def run(ingest: Dataset, clean: Cleaned, distance: Assigned) -> Profiles:
    data, legend = clean.physical(ingest).first_only(), distance.legend
    labels, n_rows = labels_of(distance.data), len(legend.entries) + 1
    origin = data.take(np.array([data.mask.argmax()]))[0]  # keeps the float32 sums small

    def sums(block: Block) -> np.ndarray:
        members = membership(legend.places(labels[block.span.samples]), n_rows)
        counts = np.bincount(members.indices, minlength=n_rows)
        return np.column_stack([counts, members @ (block.flat - origin)])[1:]

    totals = np.sum(list(data.scan(sums)), axis=0)
    sizes = totals[:, 0].astype(int)
    return Profiles(
        sizes,
        totals[:, 1:] / np.where(sizes, sizes, np.nan)[:, None] + origin,
        data.first.positions,
        data.first.wavelengths_nm,
        Oddities.of(distance.data),
    )
