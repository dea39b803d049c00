"""The ways to scale a view before its distances are taken, each ending in principal components."""

from typing import Literal, get_args

import numpy as np

from subspectra.features.scaling import unit_length
from subspectra.record import Record

Kind = Literal["ranges", "directions", "words", "plain"]
MAX_WORD_DENSITY = 0.1
MIN_WORDS = 50


def kinds_for(view: np.ndarray) -> list[Kind]:
    """Those worth trying, the likeliest first."""
    if view.shape[1] >= MIN_WORDS and np.count_nonzero(view) < MAX_WORD_DENSITY * view.size:
        return ["words"]
    return [kind for kind in get_args(Kind) if kind != "words"]


class Scaling(Record):
    """Maps a view to components whose variances sum to 1, or to 0 if it is constant.

    ranges      each feature spans 1, so units do not matter
    directions  each sample has length 1, so brightness or total count does not matter
    words       tf-idf: rare features count more, and only angles matter
    plain       the view's own distances

    All but `plain` first take roots of a view without negative values, which tames long tails.
    """

    kind: Kind
    root: bool
    factors: np.ndarray
    centre: np.ndarray
    axes: np.ndarray  # features × components

    @classmethod
    def fit(cls, view: np.ndarray, kind: Kind, n_components: int, seed: int) -> "Scaling":
        from sklearn.utils.extmath import randomized_svd

        root = kind != "plain" and bool(view.min() >= 0)
        factors = np.ones(view.shape[1], np.float32)
        if kind == "ranges":
            extent = np.ptp(np.sqrt(view) if root else view, axis=0)
            factors = np.divide(factors, extent, out=np.zeros_like(factors), where=extent > 0)
        elif kind == "words":
            rarity = (1 + len(view)) / (1 + np.count_nonzero(view, axis=0))
            factors = np.log1p(rarity, dtype=np.float32)
        scaled = _scaled(view, kind, root, factors)
        centre = scaled.mean(axis=0, dtype=np.float64).astype(np.float32)
        _, singular, axes = randomized_svd(
            scaled - centre, n_components, n_iter=3, random_state=seed
        )
        spread = np.linalg.norm(singular) / len(view) ** 0.5
        return cls(kind, root, factors, centre, axes.T / spread if spread else 0 * axes.T)

    def components(self, view: np.ndarray) -> np.ndarray:
        scores = (_scaled(view, self.kind, self.root, self.factors) - self.centre) @ self.axes
        return unit_length(scores) if self.kind == "words" else scores


def _scaled(view: np.ndarray, kind: Kind, root: bool, factors: np.ndarray) -> np.ndarray:
    weighted = (np.copysign(np.sqrt(np.abs(view)), view) if root else view) * factors
    return unit_length(weighted) if kind in {"directions", "words"} else weighted
