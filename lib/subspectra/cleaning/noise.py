"""Finding bands that hold mostly noise, such as those of water vapour and a sensor's edges."""

import numpy as np

from subspectra.features.sampling import Survey

MIN_BANDS = 20
MIN_PAIRS = 50
LEAST_CORRELATION = 0.75  # below it, a neighbour explains little more than half of the variance
SHOULDER_CORRELATION = 0.9
LEAST_SIGNAL_TO_NOISE = 10
SMOOTH_SPECTRA_CORRELATION = 0.9


def noisy_columns(survey: Survey) -> np.ndarray:
    """Bands that follow neither the band beside them nor the pixel beside them.

    Either is enough to keep a band: a narrow absorption has structure on the ground, and a
    scene of mixed pixels has smooth spectra. Where the bands are no smooth curve to begin
    with, as with principal components, none is judged.
    """
    first, second = survey.pairs[1]
    if survey.values.shape[1] < MIN_BANDS or len(first) < MIN_PAIRS:
        return np.array([], int)
    level, spread = survey.values.mean(axis=0), survey.values.std(axis=0)
    scores = (survey.values - level) / np.where(spread > 0, spread, 1)
    with_next = np.einsum("ij,ij->j", scores[:, :-1], scores[:, 1:]) / len(scores)
    spectral = np.maximum(np.r_[with_next, -1], np.r_[-1, with_next])
    if np.median(spectral) < SMOOTH_SPECTRA_CORRELATION:
        return np.array([], int)
    suspects = np.flatnonzero((spectral < SHOULDER_CORRELATION) & (spread > 0))
    scores, spatial = scores[:, suspects], np.ones(len(spectral))
    spatial[suspects] = 1 - np.square(scores[first] - scores[second]).mean(axis=0) / 2
    noisy = np.maximum(spectral, spatial) < LEAST_CORRELATION
    # A clean band in which the scene's materials happen to be alike does no harm.
    noisy &= (np.abs(level) < LEAST_SIGNAL_TO_NOISE * spread) | (spread > np.quantile(spread, 0.75))
    # An absorption's noise fades over several bands on each side.
    doubtful = np.maximum(spectral, spatial) < SHOULDER_CORRELATION
    runs = np.cumsum(~doubtful)
    return np.flatnonzero(doubtful & np.isin(runs, runs[noisy]))
