"""How unlike its cluster each sample is, judged by its own spectrum and not by its surroundings."""

from dataclasses import replace

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.dataset import Dataset
from subspectra.parallel import one_blas_thread
from subspectra.partition.nearest import CONFIDENCE, LABEL
from subspectra.review.legend import Legend

DISTANCE = 2  # the column that this step adds to an assignment
N_COMPONENTS = 12
USUAL_SHARE = 0.99  # of the fitted samples lie within distance 1
TRIMMED_SHARE = 0.1
MIN_MEMBERS = 30


class Typicality(Step):
    """Maps spectra with their label and confidence to a label, a confidence and a distance.

    A spectrum is summed up by its leading principal components and the length of what they
    leave out. The distance is Mahalanobis's in that space, from the sample's own cluster.
    """

    mean: np.ndarray
    scales: np.ndarray  # weigh the views alike
    axes: np.ndarray
    legend: Legend
    centres: np.ndarray  # for each cluster of the legend
    whitening: np.ndarray
    limit: float | None  # samples beyond this distance are unclassified

    @classmethod
    @one_blas_thread()
    def fit(
        cls,
        spectra: np.ndarray,
        widths: list[int],
        labels: np.ndarray,
        legend: Legend,
        limit: float | None,
    ) -> "Typicality":
        mean = spectra.mean(axis=0, dtype=np.float64).astype(np.float32)
        spreads = [
            np.sqrt(v.var(axis=0).sum()) for v in np.split(spectra, np.cumsum(widths)[:-1], 1)
        ]
        scales = np.repeat([1 / (spread or 1) for spread in spreads], widths).astype(np.float32)
        axes = _leading_axes((spectra - mean) * scales)
        summaries = _summaries(spectra, mean, scales, axes)
        places = legend.places(labels)
        # A cluster too small to have a shape is judged by the scene's, as a rare thing should be.
        members = [places == place for place in range(1, len(legend.clusters) + 1)]
        shapes = [
            _shape(summaries[own] if own.sum() >= MIN_MEMBERS else summaries) for own in members
        ]
        centres, whitening = (np.array(part, np.float32) for part in zip(*shapes, strict=True))
        unscaled = cls(mean, scales, axes, legend, centres, whitening, limit)
        usual = np.quantile(unscaled.distances(spectra, labels), USUAL_SHARE)
        return replace(unscaled, whitening=whitening / np.float32(max(usual, 1e-3)))

    def applied_to(self, spectra: Dataset, assigned: Dataset) -> Dataset:
        views = enumerate([*spectra.views.values(), assigned.first])
        data = replace(assigned, views={str(number): view for number, view in views})
        if self.limit is not None:
            note = f"Samples beyond distance {self.limit:g} from their cluster are unclassified."
            data = replace(data, notes=(*data.notes, note))
        return data.joined([self])

    def n_outputs(self, n_inputs: int) -> int:
        return 3

    def transform(self, block: Block) -> np.ndarray:
        spectra, assigned = block.flat[:, :-2], block.flat[:, -2:]
        judged = np.column_stack([assigned, self.distances(spectra, assigned[:, LABEL])])
        if self.limit is not None:
            strange = judged[:, DISTANCE] > self.limit
            judged[strange, LABEL], judged[strange, CONFIDENCE] = self.legend.unclassified.number, 0
        return judged

    def distances(self, spectra: np.ndarray, labels: np.ndarray) -> np.ndarray:
        summaries = _summaries(spectra, self.mean, self.scales, self.axes)
        places, found = self.legend.places(labels), np.zeros(len(spectra), np.float32)
        for place, (centre, whitening) in enumerate(
            zip(self.centres, self.whitening, strict=True), 1
        ):
            own = np.flatnonzero(places == place)
            found[own] = np.linalg.norm((summaries[own] - centre) @ whitening, axis=1)
        return found


def _leading_axes(centred: np.ndarray) -> np.ndarray:
    """By subspace iteration, whose cost is linear in the number of features."""
    axes = np.random.default_rng(0).standard_normal((centred.shape[1], N_COMPONENTS), np.float32)
    for _ in range(4):
        axes = np.linalg.qr(centred.T @ np.linalg.qr(centred @ axes)[0])[0]
    return axes


def _summaries(
    spectra: np.ndarray, mean: np.ndarray, scales: np.ndarray, axes: np.ndarray
) -> np.ndarray:
    centred = spectra - mean
    centred *= scales
    scores = centred @ axes
    centred -= scores @ axes.T
    return np.column_stack([scores, np.sqrt(np.einsum("ij,ij->i", centred, centred))])


def _shape(summaries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a whitening matrix, without the oddest members: they would hide themselves."""
    core = summaries.astype(float)
    for _ in range(4):
        centre = core.mean(axis=0)
        variances, axes = np.linalg.eigh((core - centre).T @ (core - centre) / len(core))
        whitening = axes / np.sqrt(variances.clip(0) + 1e-4 * variances.mean() + 1e-10)
        distances = np.linalg.norm((summaries - centre) @ whitening, axis=1)
        core = summaries[distances <= np.quantile(distances, 1 - TRIMMED_SHARE)].astype(float)
    return centre, whitening
