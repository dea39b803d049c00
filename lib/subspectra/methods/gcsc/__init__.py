"""Graph convolutional subspace clustering."""

from dataclasses import replace
from typing import Literal

from pydantic import Field, PositiveFloat

from subspectra.methods.declaration import Method
from subspectra.strict import Strict


class LinearSettings(Strict):
    regularization: PositiveFloat = 10.0
    """The ridge λ on the coefficients."""
    keep: float = Field(default=0.8, gt=0, le=1)
    """Each sample keeps its largest coefficients, up to this share of their total magnitude."""


class KernelSettings(LinearSettings):
    regularization: PositiveFloat = 100.0
    """The ridge λ on the coefficients."""
    gamma: PositiveFloat = 0.2
    """The γ of the kernel exp(-γ‖x - y‖²)."""
    form: Literal["released", "paper"] = "released"
    """The authors' program, which gave the published figures, or the paper's minimiser."""


EGCSC = Method(
    title="EGCSC",
    summary="Subspace clustering that rebuilds each sample from graph-smoothed samples.",
    citation=(
        "Y. Cai, Z. Zhang, Z. Cai, X. Liu, X. Jiang and Q. Yan, Graph convolutional subspace "
        "clustering: a robust subspace clustering framework for hyperspectral image, IEEE TGRS, "
        "2021. doi:10.1109/TGRS.2020.3018135"
    ),
    implementation="subspectra.methods.gcsc.solver:fit_linear",
    fit_settings=LinearSettings,
    defaults={
        "features": {
            "reduction": "pca",
            "n_components": 4,
            "rescale": True,
            "patch_size": 9,
            "unit_length": True,
        },
        "graph": {},
    },
    off_grid={"defaults": {"features": {"unit_length": True}, "graph": {}}},
    bytes_per_pair=16,
)

EKGCSC = replace(
    EGCSC,
    title="EKGCSC",
    summary="EGCSC with a Gaussian kernel, for clusters that are not linear subspaces.",
    implementation="subspectra.methods.gcsc.solver:fit_kernel",
    fit_settings=KernelSettings,
    bytes_per_pair=40,
)
