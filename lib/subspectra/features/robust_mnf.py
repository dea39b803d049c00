"""The reduction that `auto` uses: MNF, guarded against the ways in which it fails on real scenes.

Plain MNF magnifies whatever is spatially smooth, so it finds stripes, haze and gain before
materials, and it takes the edges of a city for noise.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from subspectra.blocks import Block
from subspectra.dataset import Dataset
from subspectra.features.projection import Projection
from subspectra.features.sampling import Survey
from subspectra.features.scaling import squared_lengths, tempering, typical
from subspectra.parallel import one_blas_thread

N_SURVEYED = 30_000
FAR = 8  # materials change within this many pixels; haze and smile only across the scene
MAX_DRIFT = 2.0  # a direction's variance, as a multiple of its contrast at that distance
RIDGE_PATCHY, RIDGE_MIXED = 0.05, 5.0  # in mean noise variances
GAIN_NOISE = 0.02  # in a patchy scene, a change of level this large counts as noise
MAX_PATCHY_ROUGHNESS = 0.026


class RobustMNF(Projection):
    """Components in units of the variation between neighbouring pixels."""

    roughness: float | None  # None where there are no neighbours to measure it on

    @property
    def patchy(self) -> bool:
        """Whether neighbouring pixels are mostly of one material."""
        return self.roughness is not None and self.roughness <= MAX_PATCHY_ROUGHNESS

    @classmethod
    @one_blas_thread()
    def of(cls, data: Dataset, n_components: int) -> "RobustMNF":
        survey = Survey.of(data, N_SURVEYED, lags=(1, 2, FAR))
        tempered = Survey(survey.values * tempering(survey.values), survey.own, survey.pairs)
        moments = _Moments.of(tempered)
        weights = moments.directions(n_components, patchy=False)
        roughness = _roughness(tempered, weights)
        if roughness is not None and roughness <= MAX_PATCHY_ROUGHNESS:
            weights = moments.directions(n_components, patchy=True)
        weights = np.ascontiguousarray(weights[:, ::-1], np.float32)
        return cls(weights, (-moments.mean @ weights).astype(np.float32), roughness)

    def transform(self, block: Block) -> np.ndarray:
        scores = block.flat @ self.weights
        scores *= tempering(block.flat)
        scores += self.offset
        return scores.reshape(*block.valid.shape, -1)


def _moment(rows: np.ndarray) -> np.ndarray:
    return (rows.T @ rows).astype(np.float64) / max(len(rows), 1)


@dataclass(frozen=True)
class _Moments:
    mean: np.ndarray
    total: np.ndarray  # the covariance
    band_noise: np.ndarray  # how far each band strays from the two beside it
    steps: np.ndarray  # differences between adjoining pixels
    noise: np.ndarray  # half their covariance
    contrast: np.ndarray | None  # the same at FAR, if the scene is wide enough

    @classmethod
    def of(cls, survey: Survey) -> "_Moments":
        mean = survey.samples.mean(axis=0, dtype=np.float64)
        centred = survey.samples - mean.astype(np.float32)
        band_noise = np.zeros(len(mean))
        if len(mean) > 10:  # a few broad bands, or components, are no smooth curve
            band_noise = np.pad(np.diff(centred, 2, axis=1).var(axis=0) / 6, 1, mode="edge")
        steps, far = survey.differences(1), survey.differences(FAR)
        contrast = _moment(far) / 2 if len(far) >= len(centred) / 2 else None
        total = _moment(centred)
        noise = _moment(steps) / 2 if len(steps) else np.diag(np.diag(total))
        return cls(mean, total, band_noise, steps, noise, contrast)

    def directions(self, count: int, patchy: bool) -> np.ndarray:
        """As columns, the best last."""
        n_bands = len(self.mean)
        level = GAIN_NOISE * patchy * self.mean
        floor = 1e-6 * np.trace(self.total) / n_bands or 1.0

        def solve(signal: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            # The ridge keeps a faint but smooth artefact, such as a stripe, from being magnified.
            ridge = (RIDGE_PATCHY if patchy else RIDGE_MIXED) * np.trace(noise) / n_bands
            guarded = noise + np.diag(ridge + self.band_noise + floor) + np.outer(level, level)
            return eigh(signal, guarded, subset_by_index=[max(n_bands - count, 0), n_bands - 1])

        noise = self.noise
        if len(self.steps):  # a step across an edge is signal, so weigh the large ones down
            sizes = squared_lengths(self.steps @ solve(self.total, noise)[1].astype(np.float32))
            weights = 1 / (1 + sizes / typical(sizes))
            noise = _moment(self.steps * weights[:, None]) / (2 * np.mean(weights**2))
        if self.contrast is None:
            return solve(self.total, noise)[1]
        contrast, basis = solve(self.contrast, noise)
        contrast = np.maximum(contrast, 1e-6)
        drift, axes = eigh(basis.T @ self.total @ basis, np.diag(contrast))
        shrunk = axes * np.sqrt(MAX_DRIFT / np.maximum(drift, MAX_DRIFT))
        return basis @ shrunk @ (axes.T * contrast)


def _roughness(survey: Survey, directions: np.ndarray) -> float | None:
    """What one more pixel's step adds in the flattest quarter of the scene.

    It is a share of the squared distance between unrelated pixels. White noise adds alike to
    both steps, and cancels.
    """
    if not (survey.pairs[1].size and survey.pairs[2].size):
        return None
    scores = Survey(survey.values @ directions[:, -6:].astype(np.float32), survey.own, survey.pairs)
    one, two = (np.quantile(squared_lengths(scores.differences(lag)), 0.25) for lag in (1, 2))
    unrelated = scores.samples - np.random.default_rng(0).permutation(scores.samples)
    return float(two - one) / typical(squared_lengths(unrelated))
