"""SURE for data with a single view, which has nothing to complete."""

from typing import Any

import numpy as np

from subspectra.blocks import SampleStep, Step
from subspectra.dataset import through
from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.sure.encoders import learn_encoders
from subspectra.partition.kmeans import kmeans
from subspectra.views.joined import split_views


class JoinedCodes(SampleStep):
    columns: tuple[np.ndarray, ...]  # of each view
    encoders: tuple[tuple[Step, ...], ...]

    def apply(self, samples: np.ndarray) -> np.ndarray:
        views = zip(self.encoders, self.columns, strict=True)
        return np.hstack([through(steps, samples[:, columns]) for steps, columns in views])


def fit(problem: Problem, **settings: Any) -> Fitted:
    """A scene comes with derived views. A table's odd and even features stand in for two."""
    features = np.arange(problem.samples.shape[1])
    columns, notes = split_views(features, problem.widths), []
    if len(columns) == 1:
        columns = [features[::2], features[1::2] if len(features) > 1 else features]
        notes = ["SURE needs two views, so it took the odd and the even features."]
    views = [problem.samples[:, own] for own in columns]
    present = np.ones((len(problem.samples), len(views)), bool)
    seed = int(problem.rng.integers(2**31))
    encoders, details = learn_encoders(views, present, seed, problem.device, **settings)
    codes = JoinedCodes(tuple(columns), tuple(encoders))
    centres = kmeans(codes.apply(problem.samples), problem.n_clusters, problem.rng)[1]
    return Fitted.around(centres, (codes,), details=details, notes=tuple(notes))
