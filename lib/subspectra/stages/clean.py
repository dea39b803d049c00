"""Which samples and bands to use, and in what units. The values are computed when read."""

from dataclasses import replace
from typing import Any

import numpy as np

from subspectra.blocks import Step
from subspectra.cleaning.bands import BandSet, Selection, matching_steps
from subspectra.cleaning.calibration import References
from subspectra.cleaning.coverage import Coverage
from subspectra.cleaning.gains import Gains
from subspectra.cleaning.noise import noisy_columns
from subspectra.cleaning.rules import MaskRules
from subspectra.dataset import Dataset
from subspectra.errors import InputError
from subspectra.features.sampling import Survey
from subspectra.features.scaling import StandardNormalVariate, UnitLength
from subspectra.record import Record

NORMALISERS = {"none": (), "unit": (UnitLength(),), "snv": (StandardNormalVariate(),)}
N_SURVEYED = 10_000


class Recipe(Record):
    """What cleaning decided. A model keeps it, to treat new data alike.

    Only the bands are chosen for every view; the rest concerns the first.
    """

    references: References | None
    bands: dict[str, BandSet]
    rules: MaskRules | None
    equalize_gains: bool
    normalize: str


class Cleaned(Record):
    recipe: Recipe
    steps: dict[str, tuple[Step, ...]]
    valid: np.ndarray
    notes: tuple[str, ...]
    presence: dict[str, np.ndarray]  # of the views that some valid samples lack

    @property
    def normalisers(self) -> dict[str, tuple[Step, ...]]:
        return {next(iter(self.steps)): NORMALISERS[self.recipe.normalize]}

    def physical(self, ingest: Dataset) -> Dataset:
        """The cleaned data, before it is normalised."""
        data = _calibrated(ingest, self.recipe.references)
        data = replace(
            data, valid=self.valid, presence=self.presence, notes=data.notes + self.notes
        )
        data = data.transformed(self.steps)
        views = {
            name: replace(
                data.views[name], wavelengths_nm=bands.wavelengths_nm, bands=bands.positions
            )
            for name, bands in self.recipe.bands.items()
        }
        return replace(data, views=views)

    def applied_to(self, ingest: Dataset) -> Dataset:
        return self.physical(ingest).transformed(self.normalisers)


def run(
    ingest: Dataset,
    drop_noisy: bool,
    mask_rules: dict[str, Any],
    equalize_gains: bool,
    normalize: str,
    calibrate: References | None = None,
) -> Cleaned:
    data, bands = _with_data(_calibrated(ingest, calibrate))
    if data.grids:
        _refuse_blank(data.first_only() if data.presence else data)
        bands = {name: _informative(data.only(name), bands[name], drop_noisy) for name in bands}
    steps: dict[str, tuple[Step, ...]] = {
        name: (Selection.fit(view, bands[name].positions),) for name, view in data.views.items()
    }
    recipe = Recipe(calibrate, bands, None, equalize_gains, normalize)
    cleaned = Cleaned(recipe, steps, data.mask, data.notes[len(ingest.notes) :], data.presence)
    if any(mask_rules.values()):
        rules = MaskRules.fit(cleaned.physical(ingest).first_only(), **mask_rules)
        cleaned = replace(cleaned, recipe=replace(recipe, rules=rules))
    return _finished(cleaned, ingest)


def repeat(ingest: Dataset, recipe: Recipe) -> Cleaned:
    """Clean new data, whose views have the recipe's names, as the fitted data was."""
    data, usable = _with_data(_calibrated(ingest, recipe.references))
    steps = {
        name: matching_steps(view, usable[name], recipe.bands[name], data.title)
        for name, view in data.views.items()
    }
    notes = data.notes[len(ingest.notes) :]
    if any(len(chain) > 1 for chain in steps.values()):
        notes += ("The bands were interpolated to the model's wavelengths.",)
    return _finished(Cleaned(recipe, steps, data.mask, notes, data.presence), ingest)


def _calibrated(data: Dataset, references: References | None) -> Dataset:
    return references.applied_to(data) if references else data


def _with_data(data: Dataset) -> tuple[Dataset, dict[str, BandSet]]:
    """Find the samples that have each view, and each view's bands that have data."""
    presence, bands, notes = {}, {}, list(data.notes)
    for name, view in data.views.items():
        coverage, empty = Coverage.without_empty_columns(data.only(name))
        presence[name] = coverage.valid
        bands[name] = BandSet.of(view).without({"no data": empty})
        if coverage.n_filled:
            notes.append(
                f"{coverage.n_filled:,} pixels of {name} hold one fill value in every band, and "
                "were taken as no-data. Set nodata to overrule this."
            )
        if not coverage.valid.any():
            raise InputError(
                f"{data.title if len(data.views) == 1 else name} has no valid "
                f"{'pixel' if data.grids else 'sample'}: each one is masked, no-data or not "
                "finite. Check the window, the mask and the nodata setting."
            )
    valid = np.logical_or.reduce([*presence.values()])
    if n_lost := (n_wanted := np.count_nonzero(data.mask)) - np.count_nonzero(valid):
        notes.append(f"{n_lost:,} of {n_wanted:,} samples lack data, and get label 0.")
    presence = {name: own for name, own in presence.items() if not np.array_equal(own, valid)}
    return replace(data, valid=valid, presence=presence, notes=tuple(notes)), bands


def _refuse_blank(data: Dataset) -> None:
    """Methods would find clusters in their own rounding errors."""
    (first,) = data.take(np.array([data.mask.argmax()]))
    blocks = (data.block(span).samples for span in data.spans())
    if data.mask.sum() > 1 and all(((b == first) | np.isnan(b)).all() for b in blocks):
        raise InputError(
            f"Every valid pixel of {data.title} is the same, so there is nothing to cluster. "
            "Check the file and the window."
        )


def _informative(data: Dataset, bands: BandSet, drop_noisy: bool) -> BandSet:
    survey = Survey.of(data.joined([Selection.fit(data.first, bands.positions)]), N_SURVEYED, [1])
    constant = np.flatnonzero(np.ptp(survey.values, axis=0) == 0)
    if len(constant) == len(bands.positions):
        return bands
    noisy = {"noisy": noisy_columns(survey)} if drop_noisy else {}
    return bands.without({"constant": constant, **noisy})


def _finished(cleaned: Cleaned, ingest: Dataset) -> Cleaned:
    """Apply what depends on the data at hand: the mask rules, the gains, and the notes on all."""
    recipe, valid, steps, notes = cleaned.recipe, cleaned.valid, cleaned.steps, [*cleaned.notes]
    data = cleaned.physical(ingest).first_only()
    if recipe.references:
        scans = [name for name, line in vars(recipe.references).items() if line is not None]
        notes.append(f"Each column was calibrated with the {' and '.join(scans)} reference.")
    if recipe.rules:
        valid = recipe.rules.kept(data)
        if not valid.any():
            raise InputError(f"mask_rules leave nothing of {data.title}. Loosen them.")
        notes.append(f"mask_rules kept {valid.sum():,} of {data.mask.sum():,} valid samples.")
    if recipe.equalize_gains and (gains := Gains.fit(replace(data, valid=valid & data.mask))):
        steps = steps | {name: (*steps[name], gains) for name in data.views}
        notes.append(
            "Lines that overlap were brought to one brightness, by factors of "
            f"{gains.factors.min():.3f} to {gains.factors.max():.3f}."
        )
    if recipe.normalize != "none":
        notes.append(f"Spectra were normalised ({recipe.normalize}) before clustering.")
    return replace(cleaned, steps=steps, valid=valid, notes=tuple(notes))
