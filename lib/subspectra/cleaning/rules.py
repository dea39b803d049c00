"""Masks by rule: thresholds on bands and indices, background removal, and erosion."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from subspectra.blocks import Block, whole_grids
from subspectra.dataset import Dataset, View
from subspectra.errors import InputError, SettingsError
from subspectra.features.sampling import Survey, spread_over
from subspectra.record import Record

# Each is (first - second) / (first + second) at these wavelengths in nm.
INDICES = {"ndvi": (800, 670), "ndwi": (560, 860), "ndmi": (860, 1610)}
MAX_OFF_NM = 50
MAX_BORDER_SAMPLES = 5000


class Threshold(Record):
    columns: tuple[int, ...]  # one band, or the two of a normalised difference
    above: float | None
    below: float | None

    @classmethod
    def fit(cls, view: View, rule: Mapping[str, Any]) -> "Threshold":
        if rule["band"] is not None:
            if rule["band"] not in view.positions:
                raise SettingsError(
                    f"mask_rules tests band {rule['band']}, which is absent or was dropped. "
                    "Choose another."
                )
            columns = [view.positions.tolist().index(rule["band"])]
        else:
            wanted = INDICES.get(rule["index"]) or rule["difference_nm"] or [rule["band_nm"]]
            columns = [_nearest_band(view, wavelength) for wavelength in wanted]
        return cls(tuple(columns), rule["above"], rule["below"])

    def passes(self, spectra: np.ndarray) -> np.ndarray:
        value = spectra[:, self.columns[0]]
        if len(self.columns) == 2:
            other = spectra[:, self.columns[1]]
            with np.errstate(divide="ignore", invalid="ignore"):
                value = (value - other) / (value + other)
        above = -np.inf if self.above is None else self.above
        return (value > above) & (value < (np.inf if self.below is None else self.below))


class Foreground(Record):
    """What differs from the spectrum along the scan's border, be that a dark belt or a tray."""

    background: np.ndarray
    least_distance: float

    @classmethod
    def fit(cls, data: Dataset) -> "Foreground":
        border = np.zeros(data.n_samples, bool)
        for grid in whole_grids(data.shapes):
            flags = border[grid.samples].reshape(grid.shape)
            flags[[0, -1]] = flags[:, [0, -1]] = True
        numbers = spread_over(border & data.mask, MAX_BORDER_SAMPLES)
        if not len(numbers):
            raise InputError(
                f"The border of {data.title} has no valid pixel to learn the background from. "
                "Use a threshold in mask_rules instead of remove_background."
            )
        background = np.median(data.take(numbers), axis=0)
        distances = np.linalg.norm(Survey.of(data).samples - background, axis=1)
        return cls(background, otsu_threshold(distances))

    def passes(self, spectra: np.ndarray) -> np.ndarray:
        return np.linalg.norm(spectra - self.background, axis=1) > self.least_distance


class MaskRules(Record):
    tests: tuple[Threshold | Foreground, ...]
    erode: int

    @classmethod
    def fit(
        cls,
        data: Dataset,
        thresholds: Sequence[Mapping[str, Any]],
        remove_background: bool,
        erode: int,
    ) -> "MaskRules":
        if (remove_background or erode) and not data.grids:
            raise SettingsError("remove_background and erode need a scene. Remove them.")
        tests = tuple(Threshold.fit(data.first, rule) for rule in thresholds)
        return cls((*tests, Foreground.fit(data)) if remove_background else tests, erode)

    def kept(self, data: Dataset) -> np.ndarray:
        def passing(block: Block) -> np.ndarray:
            passed = [test.passes(block.flat) for test in self.tests]
            return np.all([block.valid.ravel(), *passed], axis=0)

        kept = np.concatenate(list(data.scan(passing)))
        if self.erode:
            from scipy.ndimage import binary_erosion

            # Only a masked pixel erodes its neighbours: a dead column is no object's edge.
            unmasked = kept | ~data.mask if self.tests else kept
            for grid in whole_grids(data.shapes):
                flags = unmasked[grid.samples].reshape(grid.shape)
                eroded = binary_erosion(flags, iterations=self.erode, border_value=1)
                kept[grid.samples] &= eroded.ravel()
        return kept


def otsu_threshold(values: np.ndarray) -> float:
    """The cut that leaves the least variance within its two sides (Otsu, 1979)."""
    ordered = np.sort(values).astype(float)
    if len(ordered) < 2:
        return 0.0
    n_below = np.arange(1, len(ordered))
    shortfall = np.cumsum(ordered - ordered.mean())[:-1]
    best = (shortfall**2 / (n_below * (len(ordered) - n_below))).argmax()
    return float(ordered[best : best + 2].mean())


def _nearest_band(view: View, wavelength: float) -> int:
    if view.wavelengths_nm is None:
        raise SettingsError("mask_rules names a wavelength, but the data has none. Use `band`.")
    misses = np.abs(view.wavelengths_nm - wavelength)
    if misses.min() > MAX_OFF_NM:
        raise SettingsError(
            f"mask_rules needs a band at {wavelength:g} nm, and the nearest in use is at "
            f"{view.wavelengths_nm[misses.argmin()]:g} nm. Choose another rule."
        )
    return int(misses.argmin())
