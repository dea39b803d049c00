"""How a sample's features lie, where they are a picture or a patch."""

import numpy as np

from subspectra.record import Record

RIDGE = 1e-4  # of the mean variance


class BandMap(Record):
    """Leads from a pixel's components to its spectrum, and from a change of that back."""

    to_bands: np.ndarray  # components × bands
    mean: np.ndarray  # the spectrum of the mean components
    to_components: np.ndarray

    @classmethod
    def fit(cls, components: np.ndarray, spectra: np.ndarray) -> "BandMap":
        ours, theirs = (x - x.mean(axis=0, dtype=np.float64) for x in (components, spectra))
        mean = spectra.mean(axis=0, dtype=np.float64).astype(np.float32)
        return cls(_regression(ours, theirs), mean, _regression(theirs, ours))


class Picture(Record):
    """Each view's features run row by row, with their channels last."""

    height: int
    width: int
    bands: BandMap | None = None  # for a patch: of its first channels, which are the first view's


def _regression(given: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    gram = given.T @ given
    ridge = (RIDGE * gram.diagonal().mean() or 1) * np.eye(len(gram))
    return np.linalg.solve(gram + ridge, given.T @ wanted).astype(np.float32)
