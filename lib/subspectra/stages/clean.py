"""Which samples and bands hold data. The cleaned values are computed when read, never stored."""

from dataclasses import replace

import numpy as np

from subspectra.dataset import Dataset
from subspectra.errors import InputError
from subspectra.features.cleaning import Cleaning, Coverage
from subspectra.features.sampling import Survey
from subspectra.record import Record


class Cleaned(Record):
    steps: dict[str, Cleaning]
    valid: np.ndarray
    notes: tuple[str, ...]

    def applied_to(self, ingest: Dataset) -> Dataset:
        masked = replace(ingest, valid=self.valid, notes=ingest.notes + self.notes)
        views = {name: step.view_of(masked.only(name)) for name, step in self.steps.items()}
        return replace(masked, views=views)


def run(ingest: Dataset) -> Cleaned:
    steps, valid, notes = {}, ingest.mask, []
    for name in ingest.views:
        data = ingest.only(name)
        coverage, empty = Coverage.without_empty_columns(data)
        valid = valid & coverage.valid
        if not valid.any():
            raise InputError(
                f"{ingest.title} has no valid {'pixel' if ingest.grids else 'sample'}: each one is "
                "masked, no-data or not finite. Check the window, the mask and the nodata setting."
            )
        if coverage.n_filled:
            notes.append(
                f"{coverage.n_filled:,} pixels of {name} hold one fill value in every band, and "
                "were taken as no-data. Set nodata to overrule this."
            )
        steps[name] = Cleaning.fit(data.first, {"no data": empty})
        if ingest.grids:
            survey = Survey.of(replace(data, valid=valid).transformed({name: [steps[name]]}))
            constant = steps[name].columns[np.ptp(survey.samples, axis=0) == 0]
            if len(constant) < len(steps[name].columns):
                steps[name] = Cleaning.fit(data.first, {"no data": empty, "constant": constant})
    if n_lost := np.count_nonzero(ingest.mask & ~valid):
        notes.append(
            f"{n_lost:,} of {np.count_nonzero(ingest.mask):,} samples lack data, and get label 0."
        )
    return Cleaned(steps, valid, tuple(notes))
