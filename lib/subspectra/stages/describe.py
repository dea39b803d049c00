"""The size and mean spectrum of each cluster."""

import numpy as np
from scipy import sparse

from subspectra.blocks import Block
from subspectra.dataset import Dataset
from subspectra.partition.nearest import labels_of
from subspectra.record import Record
from subspectra.stages.clean import Cleaned
from subspectra.stages.cluster import Clusters


class Profiles(Record):
    """Row c describes cluster c + 1 in the first view. An empty cluster's spectrum is NaN."""

    sizes: np.ndarray
    means: np.ndarray
    deviations: np.ndarray
    bands: np.ndarray
    wavelengths_nm: np.ndarray | None


def run(ingest: Dataset, clean: Cleaned, cluster: Clusters, assign: Dataset) -> Profiles:
    return profiles(clean.applied_to(ingest), labels_of(assign), cluster.n_clusters)


def profiles(cleaned: Dataset, labels: np.ndarray, n_clusters: int) -> Profiles:
    data = cleaned.only(next(iter(cleaned.views)))
    origin = data.take(np.array([data.mask.argmax()]))[0]  # keeps the sums of squares small

    def moments(block: Block) -> np.ndarray:
        own = labels[block.span.samples]
        members = sparse.csc_array(
            (np.ones(len(own), np.float32), own, np.arange(len(own) + 1)),
            shape=(n_clusters + 1, len(own)),
        )
        shifted = block.flat - origin
        sums = members @ shifted
        return np.array([sums, members @ np.square(shifted, out=shifted)], np.float64)[:, 1:]

    sizes = np.bincount(labels, minlength=n_clusters + 1)[1:]
    first, second = sum(data.scan(moments)) / np.where(sizes, sizes, np.nan)[:, None]
    deviations = np.sqrt(np.maximum(second - first**2, 0))
    return Profiles(
        sizes, first + origin, deviations, data.first.positions, data.first.wavelengths_nm
    )
