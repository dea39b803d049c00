"""One distance from all views, which stresses the directions that neighbours have in common."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse

from subspectra.blocks import Block, Step
from subspectra.methods.multiview.fusion.neighbourhoods import neighbours
from subspectra.methods.multiview.fusion.scalings import Scaling
from subspectra.methods.multiview.fusion.trust import trusted_scalings
from subspectra.record import Record
from subspectra.views.joined import split_views

N_ROUNDS = 3
N_NEIGHBOURS = 5
OWN_SAY = 0.5  # the share of a view's neighbours that it helps to choose; other views name the rest
# The ridge, in mean variances, is RIDGE + NARROW_RIDGE / components. In a few dimensions even
# noise is smooth among neighbours, and would otherwise be blown up.
RIDGE, NARROW_RIDGE = 0.02, 3
FLOOR = 0.1  # of the correlation, so that no direction is lost for good


class ViewMetric(Record):
    scaling: Scaling
    axes: np.ndarray


class FusedMetric(Step):
    widths: tuple[int, ...]
    views: tuple[ViewMetric | None, ...]  # None for a view that is left out

    @classmethod
    def fit(
        cls, views: list[np.ndarray], n_components: int, seed: int, device: str
    ) -> "FusedMetric":
        """Neighbours and axes improve each other in turn."""
        scalings = trusted_scalings(views, n_components, seed, device)
        components = {v: scaling.components(views[v]) for v, scaling in scalings.items()}
        parts, axes = components, {}
        for _ in range(N_ROUNDS):
            joint = neighbours(np.hstack(list(parts.values())), N_NEIGHBOURS, device)
            for v, own in components.items():
                rest = [part for u, part in parts.items() if u != v]
                named = neighbours(np.hstack(rest), N_NEIGHBOURS, device) if rest else joint
                axes[v] = smooth_axes(own, OWN_SAY * joint + (1 - OWN_SAY) * named)
            parts = {v: own @ axes[v] for v, own in components.items()}
        learnt = (
            ViewMetric(scalings[v], axes[v]) if v in axes else None for v in range(len(views))
        )
        return cls(tuple(view.shape[1] for view in views), tuple(learnt))

    @property
    def scalings(self) -> list[str | None]:
        return [view.scaling.kind if view else None for view in self.views]

    def parts(self, views: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each view's coordinates in the fused space."""
        return [
            metric.scaling.components(view) @ metric.axes if metric else view[:, :0]
            for metric, view in zip(self.views, views, strict=True)
        ]

    def n_outputs(self, n_inputs: int) -> int:
        return sum(view.axes.shape[1] for view in self.views if view)

    def transform(self, block: Block) -> np.ndarray:
        parts = self.parts(split_views(block.flat, self.widths))
        return np.hstack(parts, dtype=np.float32).reshape(*block.valid.shape, -1)


def smooth_axes(components: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    """Uncorrelated axes, each scaled by the correlation r between neighbours along it.

    An axis gets the variance (r + FLOOR) / √(1 - r). Without the root, that would be its signal
    to noise ratio, under which a few very smooth axes drown the rest.
    """
    if not graph.nnz or not components.any():
        return np.eye(components.shape[1], dtype=np.float32)
    links = (graph + graph.T) / (2 * graph.sum())
    values = components.astype(np.float64)
    total = (values.T * links.sum(axis=1)) @ values
    total += (RIDGE + NARROW_RIDGE / len(total)) * total.diagonal().mean() * np.eye(len(total))
    correlations, axes = linalg.eigh(values.T @ (links @ values), total)
    correlations = correlations.clip(min=0)
    return (axes * np.sqrt((correlations + FLOOR) / np.sqrt(1 - correlations))).astype(np.float32)
