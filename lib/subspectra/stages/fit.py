"""The method itself."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np

from subspectra.errors import SettingsError
from subspectra.methods.contract import Fitted, Problem
from subspectra.record import Record
from subspectra.stages.choose_k import Choice
from subspectra.stages.features import Features

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from subspectra.stages.link import Links


class Fit(Record):
    n_clusters: int
    outcome: Fitted


def run(
    features: Features,
    implementation: str,
    settings: dict[str, Any],
    seed: int,
    device: str,
    n_clusters: int = 0,
    choose_k: Choice | None = None,
    graph: "csr_array | None" = None,
    link: "Links | None" = None,
) -> Fit:
    n_clusters = choose_k.n_clusters if choose_k else n_clusters
    if n_clusters > len(features.samples):
        remedy = "" if features.exact else ", or raise features.n_representatives"
        raise SettingsError(
            f"n_clusters is {n_clusters}, but there are only n_samples={len(features.samples)} "
            f"valid samples to fit on. Lower n_clusters{remedy}."
        )
    rng = np.random.default_rng(seed)
    problem = Problem(
        features.samples,
        tuple(features.widths.values()),
        n_clusters,
        graph,
        rng,
        device,
        features.exact,
        features.unsmoothed,
        link.groups if link else None,
    )
    return Fit(n_clusters, resolve_name(implementation)(problem, **settings))
