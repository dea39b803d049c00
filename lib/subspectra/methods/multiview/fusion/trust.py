"""Which views to use, and under which scaling, judged by their agreement about neighbours."""

from itertools import combinations

import numpy as np
from scipy import sparse

from subspectra.methods.multiview.fusion.neighbourhoods import agreement, neighbours
from subspectra.methods.multiview.fusion.scalings import Scaling, kinds_for

N_COMPARED = 20
SIGNIFICANT = 5.0  # standard deviations
CLEARLY_BETTER = 1.15  # how much more a scaling must agree, to displace the likeliest


def trusted_scalings(
    views: list[np.ndarray], n_components: int, seed: int, device: str
) -> dict[int, Scaling]:
    """A scaling for each view that is worth using, by its position.

    All share one seed, so that a view that is left out has no effect on the others.
    """
    count = min(N_COMPARED, max(len(views[0]) // 5, 1))

    def likeliest(view: np.ndarray) -> Scaling:
        return Scaling.fit(view, kinds_for(view)[0], n_components, seed)

    def graph(components: np.ndarray) -> sparse.csr_array:
        return neighbours(components, count, device)

    def halves_agree(view: np.ndarray) -> bool:
        if view.shape[1] == 1:
            return False
        features = np.random.default_rng(seed).permutation(view.shape[1])
        halves = (view[:, half] for half in np.array_split(features, 2))
        return agreement(*(graph(likeliest(x).components(x)) for x in halves)) > SIGNIFICANT

    varying = [v for v, view in enumerate(views) if np.ptp(view, axis=0).any()] or [0]
    scalings = {v: likeliest(views[v]) for v in varying}
    if len(varying) == 1:
        return scalings
    parts = {v: scalings[v].components(views[v]) for v in varying}
    graphs = {v: graph(part) for v, part in parts.items()}
    pairs = combinations(varying, 2)
    backed = {v for a, b in pairs if agreement(graphs[a], graphs[b]) > SIGNIFICANT for v in (a, b)}
    if not backed:  # then only a view's own features can tell structure from noise
        return {v: scalings[v] for v in varying if halves_agree(views[v])} or scalings

    for v in sorted(backed):
        others = graph(np.hstack([parts[u] for u in sorted(backed - {v})]))
        to_beat = CLEARLY_BETTER * max(agreement(graphs[v], others), SIGNIFICANT)
        for kind in kinds_for(views[v])[1:]:
            rival = Scaling.fit(views[v], kind, n_components, seed)
            part = rival.components(views[v])
            if (score := agreement(graph(part), others)) > to_beat:
                scalings[v], parts[v], to_beat = rival, part, score
    return {v: scalings[v] for v in sorted(backed)}
