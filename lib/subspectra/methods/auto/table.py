"""The number of clusters for `auto` without a grid."""

from subspectra.methods.auto.scene import MAX_CLUSTERS
from subspectra.methods.contract import Problem
from subspectra.methods.multiview.fusion import graph


def rank_k(problem: Problem) -> dict[int, float]:
    candidates = range(2, min(MAX_CLUSTERS, len(problem.samples) // 2) + 1)
    if not candidates:
        return {1: 0.0}
    scores = graph.rank_k(problem.views, candidates, problem.rng, problem.device)
    return dict(zip(candidates, scores.tolist(), strict=True))
