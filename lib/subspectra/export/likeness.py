"""What each cluster's mean is most like: another cluster, and the spectra of a library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from subspectra.errors import InputError
from subspectra.stages.describe import Profiles

if TYPE_CHECKING:
    from subspectra.readers.library import Library

N_MATCHES = 3
MIN_BANDS = 3  # for an angle to mean something
GAP_IN_STEPS = 3
FWHM_IN_SIGMAS = 2.355
OFFSETS_IN_SIGMAS = np.linspace(-2.5, 2.5, 31)


@dataclass(frozen=True)
class Twin:
    place: int  # among the legend's entries
    angle_deg: float | None


@dataclass(frozen=True, eq=False)
class Match:
    name: str
    angle_deg: float
    n_bands: int
    spectrum: np.ndarray  # on the scene's bands, scaled to the cluster's mean


def spectral_angles(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """In degrees, for each pair of rows, over the columns where the second has values."""
    known = np.isfinite(second)
    second = np.where(known, second, 0)
    lengths = np.sqrt(np.square(first) @ known.T * np.square(second).sum(axis=1))
    cosines = first @ second.T / np.where(lengths > 0, lengths, np.nan)
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


def twins(means: np.ndarray, n_clusters: int) -> list[Twin | None]:
    """The nearest of the first `n_clusters` rows: by angle or, with few features, by distance."""
    by_angle = means.shape[1] >= MIN_BANDS
    if by_angle:
        apart = spectral_angles(means, means[:n_clusters])
    else:
        apart = np.linalg.norm(means[:, None] - means[:n_clusters], axis=2)
    np.fill_diagonal(apart[:n_clusters], np.nan)
    return [
        Twin(int(np.nanargmin(row)), float(np.nanmin(row)) if by_angle else None)
        if np.isfinite(row).any()
        else None
        for row in apart
    ]


def library_matches(
    profiles: Profiles, n_stored: int, libraries: "Sequence[Library]"
) -> list[list[Match]]:
    """The best for each row of the profiles. `n_stored` counts the dropped bands too."""
    names = [name for library in libraries for name in library.names]
    spectra = np.vstack([_on_bands(library, profiles, n_stored) for library in libraries])
    n_bands = np.isfinite(spectra).sum(axis=1)
    if n_bands.max() < MIN_BANDS:
        raise InputError(
            f"No spectrum of {libraries[0].source} covers {MIN_BANDS} of the bands in use. "
            "Check the range and the units of its wavelengths."
        )
    angles = spectral_angles(profiles.means, spectra)
    # A short stretch fits anything, so it may not compete with whole spectra.
    angles[:, n_bands < max(MIN_BANDS, n_bands.max() / 2)] = np.nan
    return [
        [
            Match(names[at], float(row[at]), int(n_bands[at]), _scaled(spectra[at], mean))
            for at in np.argsort(row)[:N_MATCHES]
            if np.isfinite(row[at])
        ]
        for mean, row in zip(profiles.means, angles, strict=True)
    ]


def resampled(spectra: np.ndarray, from_nm: np.ndarray, to_nm: np.ndarray) -> np.ndarray:
    """Each band sees the spectra through a Gaussian that is as wide as the bands lie apart.

    A band whose centre lies outside a spectrum, or in a gap of it, is NaN.
    """
    from_nm, order = np.unique(from_nm, return_index=True)
    sigmas = np.append(steps := _usual_steps(to_nm), steps[-1]) / FWHM_IN_SIGMAS
    points = to_nm[:, None] + sigmas[:, None] * OFFSETS_IN_SIGMAS
    above = np.searchsorted(from_nm, points).clip(1, len(from_nm) - 1)
    spacing = np.diff(from_nm)
    share = (points - from_nm[above - 1]) / spacing[above - 1]
    bridged = (spacing <= GAP_IN_STEPS * _usual_steps(from_nm))[above - 1]
    on_channel = np.minimum(np.abs(share), np.abs(share - 1)) < 1e-6
    covered = on_channel | (bridged & (share > 0) & (share < 1))
    response = np.exp(-np.square(OFFSETS_IN_SIGMAS) / 2)

    def one(spectrum: np.ndarray) -> np.ndarray:
        values = np.where(covered, np.interp(points, from_nm, spectrum[order]), np.nan)
        known = np.isfinite(values)
        means = np.where(known, values, 0) @ response / (known @ response).clip(1e-12)
        return np.where(known[:, len(response) // 2], means, np.nan)

    return np.array([one(spectrum) for spectrum in spectra])


def _usual_steps(wavelengths: np.ndarray) -> np.ndarray:
    """The spacing around each step, whatever gaps or overlaps lie near it."""
    steps = np.pad(np.abs(np.diff(wavelengths)), 2, "reflect")
    return np.median(sliding_window_view(steps, 5), axis=1)


def _on_bands(library: "Library", profiles: Profiles, n_stored: int) -> np.ndarray:
    theirs, ours = library.wavelengths_nm, profiles.wavelengths_nm
    n_channels = library.spectra.shape[1]
    if min(n_channels if theirs is None else len(set(theirs)), len(profiles.bands)) < MIN_BANDS:
        raise InputError(
            f"A spectral angle needs {MIN_BANDS} bands, in both the data and {library.source}. "
            "Remove spectral_library."
        )
    if theirs is not None and ours is not None:
        if np.array_equal(theirs, ours):
            return library.spectra
        return resampled(library.spectra, theirs, ours)
    if n_channels == n_stored:
        return library.spectra[:, profiles.bands]
    if n_channels == len(profiles.bands):
        return library.spectra
    raise InputError(
        f"{library.source} has {n_channels} channels and the data {n_stored} bands, and "
        f"{'the data' if ours is None else 'the library'} states no wavelengths to match them by. "
        "Add the wavelengths, or give a library with the same bands."
    )


def _scaled(spectrum: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return spectrum * np.nansum(spectrum * mean) / np.nansum(np.square(spectrum))
