"""The Python interface: the workflow's stages, run in memory."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from subspectra.dataset import Dataset
from subspectra.in_memory import Records
from subspectra.methods.registry import DEFAULT_METHOD
from subspectra.partition.nearest import CONFIDENCE, LABEL
from subspectra.readers.arrays import as_dataset, as_truth
from subspectra.readers.load import read_dataset
from subspectra.readers.options import DataOptions
from subspectra.strict import checked

if TYPE_CHECKING:
    from subspectra.metrics import Scores


@dataclass(frozen=True, eq=False)
class Result:
    """Per-sample arrays are rows × columns for a scene, and a dict of those for several tiles."""

    labels: Any  # 1 to n_clusters; 0 means no data
    confidence: Any  # 0 to 1
    n_clusters: int
    form: str  # "exact" or "linear-time"
    notes: tuple[str, ...]
    scores: "Scores | None" = field(repr=False)


def read(data: Any = None, **options: Any) -> Dataset:
    """Open a file, a glob or a list of tiles. `options` are a dataset's keys for reading."""
    return read_dataset(checked(DataOptions, {"data": data, **options}))


def cluster(
    data: Any,
    n_clusters: int | str,
    method: str = DEFAULT_METHOD,
    random_state: int = 0,
    truth: Any = None,
    **settings: Any,
) -> Result:
    """Cluster a dataset, a rows × columns × bands array, an N × d array, or a list of views.

    `settings` are a run's keys, such as `fit={"regularization": 10}`. `truth` is an array of
    reference labels, used for `Result.scores`.
    """
    dataset = read(data) if isinstance(data, str | os.PathLike) else as_dataset(data)
    reference = None if truth is None else as_truth(truth, dataset)
    settings |= {"n_clusters": n_clusters, "method": method}
    records = Records(dataset, reference, settings, random_state)
    assigned = records["assign"].first.values
    return Result(
        labels=_laid_out(assigned[:, LABEL].astype(np.int32), dataset),
        confidence=_laid_out(assigned[:, CONFIDENCE].copy(), dataset),
        n_clusters=records["cluster"].n_clusters,
        form=records["cluster"].form,
        notes=records["assign"].notes + records["cluster"].notes,
        scores=records["evaluate"],
    )


def _laid_out(flat: np.ndarray, dataset: Dataset) -> np.ndarray | dict[str, np.ndarray]:
    if not dataset.grids:
        return flat
    tiles = dataset.on_tiles(flat)
    return next(iter(tiles.values())) if len(tiles) == 1 else tiles
