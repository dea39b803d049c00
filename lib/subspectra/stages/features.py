"""The features that a method sees, stored only for the representatives that it is fitted on."""

from dataclasses import replace

import numpy as np

from subspectra.blocks import Step
from subspectra.dataset import Dataset, Truth
from subspectra.errors import InputError
from subspectra.features.patches import Patches
from subspectra.features.sampling import spread_over
from subspectra.features.scaling import UnitLength, view_weights
from subspectra.record import Record
from subspectra.stages.clean import Cleaned
from subspectra.stages.reduce import Mapped, latest


class Features(Record):
    steps: dict[str, tuple[Step, ...]]
    selected: np.ndarray  # flags the samples to cluster
    numbers: np.ndarray  # which of all samples are the representatives
    samples: np.ndarray  # their features
    unsmoothed: np.ndarray | None  # the same without smoothing, if there was any
    widths: dict[str, int]  # of each view
    brightness: np.ndarray  # their mean stored value in the first view
    notes: tuple[str, ...]

    @property
    def n_selected(self) -> int:
        return int(np.count_nonzero(self.selected))

    @property
    def exact(self) -> bool:
        return len(self.numbers) == self.n_selected

    def applied_to(self, data: Dataset) -> Dataset:
        return replace(data.transformed(self.steps), valid=self.selected, notes=self.notes)


def run(
    ingest: Dataset,
    clean: Cleaned,
    patch_size: int,
    unit_length: bool,
    max_exact: int,
    n_representatives: int,
    reduce: Mapped | None = None,
    smooth: Mapped | None = None,
    truth: Truth | None = None,
) -> Features:
    """`truth` is given only for `labelled_only`, and only says which samples have a label."""
    data = latest(ingest, clean, reduce, smooth)
    chain = (*[Patches(patch_size)] * (patch_size > 1), *[UnitLength()] * unit_length)
    steps: dict[str, tuple[Step, ...]] = dict.fromkeys(data.views, chain)
    if len(steps) > 1 and not unit_length:
        steps = {name: (*chain, w) for name, w in view_weights(data.transformed(steps)).items()}

    selected = clean.valid if truth is None else clean.valid & (truth.labels > 0)
    n_selected = int(np.count_nonzero(selected))
    if not n_selected:
        raise InputError(f"No valid sample of {ingest.title} has a label. Turn labelled_only off.")
    numbers = spread_over(selected, n_selected if n_selected <= max_exact else n_representatives)
    features, unsmoothed = data.transformed(steps), None
    if smooth and smooth.steps:
        unsmoothed = latest(ingest, clean, reduce).transformed(steps).take(numbers)
    in_use = np.isin(ingest.first.positions, next(iter(clean.recipe.bands.values())).positions)
    return Features(
        steps,
        selected,
        numbers,
        features.take(numbers),
        unsmoothed,
        {name: view.n_features for name, view in features.views.items()},
        ingest.first_only().take(numbers, in_use).mean(axis=1, dtype=np.float64),
        data.notes + (smooth.notes if smooth else ()),
    )
