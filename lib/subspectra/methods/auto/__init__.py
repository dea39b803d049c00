"""The default method."""

from subspectra.methods.declaration import Method
from subspectra.methods.multiview import FUSION_FEATURES

AUTO = Method(
    title="Auto",
    summary="Adapts to the scene or the views, with nothing to tune.",
    citation="Subspectra's own method; see docs/auto.md.",
    implementation="subspectra.methods.auto.scene:fit",
    defaults={
        "features": {
            "reduction": "robust_mnf",
            "n_components": 12,
            "max_exact": 12_000,
            "n_representatives": 12_000,
        }
    },
    smoothing="auto",
    off_grid={
        "implementation": "subspectra.methods.multiview.fusion.graph:fit",
        "defaults": {"features": FUSION_FEATURES},
        "smoothing": 0,
        "rank_k": "subspectra.methods.auto.table:rank_k",
    },
)
