"""Which views to use, and under which scaling, judged by their agreement about neighbours."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from scipy import sparse

from subspectra.methods.multiview.fusion.neighbourhoods import agreement, neighbours
from subspectra.methods.multiview.fusion.scalings import Kind, Scaling, kinds_for

N_COMPARED = 20
SIGNIFICANT = 5.0  # standard deviations
CLEARLY_BETTER = 1.15  # how much more a scaling must agree, to displace the likeliest


@dataclass(frozen=True)
class Candidate:
    scaling: Scaling
    components: np.ndarray
    graph: sparse.csr_array


def trusted_scalings(
    views: list[np.ndarray], n_components: int, seed: int, device: str
) -> dict[int, Scaling]:
    """A scaling for each view that is worth using, by its position.

    All share one seed, so that a view that is left out has no effect on the others.
    """
    count = min(N_COMPARED, max(len(views[0]) // 5, 1))

    def candidate(view: np.ndarray, kind: Kind) -> Candidate:
        scaling = Scaling.fit(view, kind, n_components, seed)
        components = scaling.components(view)
        return Candidate(scaling, components, neighbours(components, count, device))

    def halves_agree(view: np.ndarray) -> bool:
        features = np.random.default_rng(seed).permutation(view.shape[1])
        halves = [view[:, half] for half in np.array_split(features, 2) if len(half)]
        return len(halves) == 2 and _agree(*([candidate(x, kinds_for(x)[0])] for x in halves))

    varying = [v for v, view in enumerate(views) if np.ptp(view, axis=0).any()] or [0]
    if len(varying) == 1:
        return {
            v: Scaling.fit(views[v], kinds_for(views[v])[0], n_components, seed) for v in varying
        }
    tried = {v: [candidate(views[v], kind) for kind in kinds_for(views[v])] for v in varying}
    backed = {v for a, b in combinations(varying, 2) if _agree(tried[a], tried[b]) for v in (a, b)}
    if not backed:  # then only a view's own features can tell structure from noise
        structured = [v for v in varying if halves_agree(views[v])]
        return {v: tried[v][0].scaling for v in structured or varying}

    chosen = {v: tried[v][0] for v in sorted(backed)}
    for v in chosen:
        rest = np.hstack([other.components for u, other in chosen.items() if u != v])
        named = neighbours(rest, count, device)
        scores = [agreement(option.graph, named) for option in tried[v]]
        if max(scores) > CLEARLY_BETTER * max(scores[0], SIGNIFICANT):
            chosen[v] = tried[v][np.argmax(scores)]
    return {v: choice.scaling for v, choice in chosen.items()}


def _agree(first: list[Candidate], second: list[Candidate]) -> bool:
    return any(agreement(a.graph, b.graph) > SIGNIFICANT for a, b in product(first, second))
