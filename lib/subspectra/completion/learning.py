"""Learning each view's encoder from the samples whose views are known to belong together."""

from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from subspectra.blocks import Step
from subspectra.dataset import Dataset
from subspectra.errors import InputError
from subspectra.features.sampling import spread_over

MIN_PAIRS = 10
MAX_PAIRS = 20_000
MAX_VALUES = 2**26


def learn(
    data: Dataset, implementation: str, settings: dict[str, Any]
) -> tuple[dict[str, tuple[Step, ...]], dict[str, Any]]:
    """`implementation` takes paired views and their presence, and gives encoders and details."""
    count = min(MAX_PAIRS, max(MAX_VALUES // data.n_features, 1000))
    present, linked = data.present, data.linked
    # A view that few samples have gets a share of its own, or it might get none.
    scarce = [own for has in present.T if 4 * (own := linked & has).sum() < linked.sum()]
    rare = [spread_over(own, count // len(data.views)) for own in scarce]
    numbers = np.unique(np.concatenate([spread_over(linked, count), *rare]))
    _check_pairs(present[numbers], list(data.views))
    views = [data.only(name).take(numbers) for name in data.views]
    encoders, details = resolve_name(implementation)(views, present[numbers], **settings)
    return dict(zip(data.views, encoders, strict=True)), details


def _check_pairs(present: np.ndarray, names: list[str]) -> None:
    """Every view must be tied to the first, directly or through others."""
    shared = present.T.astype(int) @ present
    tied = connected_components(shared >= MIN_PAIRS)[1] == 0
    if not tied.all():
        raise InputError(
            f"Only {shared[tied][:, ~tied].max()} samples pair {names[tied.argmin()]} with "
            f"{' or '.join(np.array(names)[tied])}, and completion needs {MIN_PAIRS} to learn "
            "from. Give more complete pairs, or leave that view out with use_views."
        )
