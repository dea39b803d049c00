"""Finding the samples and bands that hold data."""

from dataclasses import dataclass

import numpy as np

from subspectra.blocks import Block
from subspectra.dataset import Dataset

HUGE = 1e30  # undeclared fill values such as -3.4e38 lie beyond any measurement
MIN_SPECTRUM_BANDS = 8
MAX_MISSING_SHARE = 0.05


@dataclass(frozen=True)
class Coverage:
    """Where the single view of a dataset has data."""

    valid: np.ndarray  # samples that have all the columns asked for
    n_present: int  # samples that have any of them
    n_missing: np.ndarray  # for each column, how many of those lack it
    n_filled: int  # pixels that were taken for undeclared fill

    @classmethod
    def of(cls, data: Dataset, columns: np.ndarray) -> "Coverage":
        def measure(block: Block) -> Coverage:
            values, wanted = columns_of(block.flat, columns), block.valid.ravel()
            filled = np.zeros_like(wanted)
            if data.grids and data.first.nodata is None:
                filled = wanted & undeclared_fill(values)
            present = wanted & ~filled
            missing = missing_entries(values, data.first.nodata)
            if missing is None:
                return cls(present, present.sum(), np.zeros(len(columns), int), filled.sum())
            present &= ~missing.all(axis=1)
            valid = present & ~missing.any(axis=1)
            return cls(valid, present.sum(), missing[present & ~valid].sum(axis=0), filled.sum())

        parts = list(data.scan(measure))
        return cls(
            np.concatenate([part.valid for part in parts]),
            int(sum(part.n_present for part in parts)),
            np.sum([part.n_missing for part in parts], axis=0),
            int(sum(part.n_filled for part in parts)),
        )

    @classmethod
    def without_empty_columns(cls, data: Dataset) -> tuple["Coverage", np.ndarray]:
        """The coverage, and the columns left out because they would cost too many samples."""
        columns = np.arange(data.first.n_features)
        whole = cls.of(data, columns)
        empty = whole.n_missing > MAX_MISSING_SHARE * whole.n_present
        if not data.grids or empty.mean() >= 0.5:
            empty &= whole.n_missing == whole.n_present
        return cls.of(data, columns[~empty]) if empty.any() else whole, columns[empty]


def missing_entries(values: np.ndarray, nodata: float | None) -> np.ndarray | None:
    """Flags for the entries without data, or None if the extremes show that there are none."""
    low, high = float(values.min()), float(values.max())
    finite = low > -HUGE and high < HUGE
    if finite and (nodata is None or not low <= nodata <= high):
        return None
    missing = np.zeros(values.shape, bool) if finite else ~(np.abs(values) < np.float32(HUGE))
    if nodata == 0:  # a single band at 0 is a dark measurement
        missing |= (missing | (values == 0)).all(axis=1, keepdims=True)
    elif nodata is not None:
        missing |= values == float(nodata)
    return missing


def undeclared_fill(spectra: np.ndarray) -> np.ndarray:
    """Flags spectra that are one value throughout: zero, negative, or the type's largest."""
    if spectra.shape[1] < MIN_SPECTRUM_BANDS:
        return np.zeros(len(spectra), bool)
    first = spectra[:, 0]
    suspect = first <= 0
    if spectra.dtype.kind in "iu":
        suspect |= first == np.iinfo(spectra.dtype).max
    suspect &= first == spectra[:, spectra.shape[1] // 2]
    suspect[suspect] = (spectra[suspect] == first[suspect, None]).all(axis=1)
    return suspect


def columns_of(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return values if len(columns) == values.shape[-1] else values.take(columns, axis=-1)
