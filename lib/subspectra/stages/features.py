"""The features that a method sees, stored only for the representatives that it is fitted on."""

from dataclasses import replace

import numpy as np

from subspectra.blocks import Step
from subspectra.dataset import Dataset, Truth
from subspectra.errors import InputError
from subspectra.features.patches import Patches
from subspectra.features.sampling import Survey, spread_over
from subspectra.features.scaling import UnitLength, UnitVariance
from subspectra.record import Record
from subspectra.stages.clean import Cleaned
from subspectra.stages.reduce import Reduced, reduced_data


class Features(Record):
    steps: dict[str, tuple[Step, ...]]
    selected: np.ndarray  # flags the samples to cluster
    numbers: np.ndarray  # which of all samples are the representatives
    samples: np.ndarray  # their features
    widths: tuple[int, ...]
    brightness: np.ndarray  # their mean stored value in the first view

    @property
    def n_selected(self) -> int:
        return int(np.count_nonzero(self.selected))

    @property
    def exact(self) -> bool:
        return len(self.numbers) == self.n_selected

    def applied_to(self, reduced: Dataset) -> Dataset:
        return replace(reduced.transformed(self.steps), valid=self.selected)


def run(
    ingest: Dataset,
    clean: Cleaned,
    patch_size: int,
    unit_length: bool,
    max_exact: int,
    n_representatives: int,
    reduce: Reduced | None = None,
    truth: Truth | None = None,
) -> Features:
    """`truth` is given only for `labelled_only`, and only says which samples have a label."""
    data = reduced_data(ingest, clean, reduce)
    steps = {name: _steps(data.only(name), patch_size, unit_length) for name in data.views}
    if len(steps) > 1 and not unit_length:
        for name, chain in steps.items():
            view = data.only(name).transformed({name: chain})
            steps[name] = (*chain, UnitVariance.fit(Survey.of(view)))

    selected = clean.valid if truth is None else clean.valid & (truth.labels > 0)
    n_selected = int(selected.sum())
    if not n_selected:
        raise InputError(f"No valid sample of {ingest.title} has a label. Turn labelled_only off.")
    numbers = spread_over(selected, n_selected if n_selected <= max_exact else n_representatives)
    features = data.transformed(steps)
    widths = tuple(view.n_features for view in features.views.values())
    first = next(iter(ingest.views))
    stored = ingest.only(first).take(numbers, clean.steps[first].columns)
    brightness = stored.mean(axis=1, dtype=np.float64)
    return Features(steps, selected, numbers, features.take(numbers), widths, brightness)


def _steps(data: Dataset, patch_size: int, unit_length: bool) -> tuple[Step, ...]:
    patches = [Patches(patch_size)] if patch_size > 1 else []
    return (*patches, *([UnitLength()] if unit_length else []))
