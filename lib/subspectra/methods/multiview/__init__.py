"""Multi-view subspace clustering, and the limits of the default for data without a grid."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from subspectra.methods.declaration import Method
from subspectra.strict import Strict

MAX_EXACT = 10_000
N_REPRESENTATIVES = 10_000
FUSION_FEATURES: dict[str, Any] = {"max_exact": MAX_EXACT, "n_representatives": N_REPRESENTATIVES}

AnchorsAbove = Annotated[
    int, Field(ge=0, description="With more samples, only anchors rebuild them, in linear time.")
]
AnchorCount = Annotated[
    int, Field(gt=0, description="How many anchors to use, though at least two for each cluster.")
]
FirstPenalty = Annotated[float, Field(gt=0, description="The penalty μ of the first iteration.")]
PenaltyGrowth = Annotated[float, Field(ge=1, description="The factor ρ by which μ grows.")]
MaxIterations = Annotated[
    int, Field(gt=0, description="The cap on iterations. It regularises: more can cluster worse.")
]
LatentSize = Annotated[int, Field(gt=0, description="The size K of the latent code.")]


class AnchorSettings(Strict):
    anchors_above: AnchorsAbove = 2000
    n_anchors: AnchorCount = 300


class TensorSettings(AnchorSettings):
    n_anchors: AnchorCount = 200
    regularization: PositiveFloat = 0.1
    """The weight λ of the tensor's nuclear norms."""
    first_penalty: FirstPenalty = 1e-4
    penalty_growth: PenaltyGrowth = 2.0
    max_iterations: MaxIterations = 52


class LatentSettings(AnchorSettings):
    anchors_above: AnchorsAbove = 1000  # no saving spares its exact form a cubic cost
    regularization: PositiveFloat = 1.0
    """The weight λ of the coefficients' nuclear norm."""
    latent_size: LatentSize = 100
    form: Literal["paper", "released"] = "paper"
    """The paper's updates, or those of the authors' program, which negates the latent code."""
    first_penalty: FirstPenalty = 1e-4
    penalty_growth: PenaltyGrowth = 1.2
    max_iterations: MaxIterations = 100


class DecoderSettings(AnchorSettings):
    regularization: PositiveFloat = 0.1
    """The weight λ of the coefficients' nuclear norm."""
    latent_size: LatentSize = 50
    hidden_size: PositiveInt = 50
    """The hidden units of each view's decoder."""
    view_weight: PositiveFloat = 0.5
    """The weight α of each view's squared error."""
    weight_decay: PositiveFloat = 0.01
    """The weight γ of the decoders' squared norms."""
    max_iterations: MaxIterations = 30


class SharedSettings(AnchorSettings):
    n_anchors: AnchorCount = 1000
    shared_regularization: PositiveFloat = 0.05
    """The weight λ_C of the nuclear norm of the coefficients that all views share."""
    specific_regularization: PositiveFloat = 0.1
    """The weight λ_D of the squared norm of each view's own coefficients."""
    first_penalty: FirstPenalty = 1e-6
    penalty_growth: PenaltyGrowth = 1.1
    max_iterations: MaxIterations = 100


LTMSC = Method(
    title="LTMSC",
    summary="Multi-view subspace clustering whose coefficients form a low-rank tensor.",
    citation=(
        "C. Zhang, H. Fu, S. Liu, G. Liu and X. Cao, Low-rank tensor constrained multiview "
        "subspace clustering, ICCV, 2015."
    ),
    implementation="subspectra.methods.multiview.ltmsc:fit",
    fit_settings=TensorSettings,
    defaults={"features": {"unit_length": True, "max_exact": 10_000, "n_representatives": 10_000}},
    multiview=True,
)

TMSRL = replace(
    LTMSC,
    title="TMSRL",
    summary="LT-MSC with must-links: linked samples share their coefficients.",
    citation=(
        "C. Zhang, H. Fu, J. Wang, W. Li, X. Cao and Q. Hu, Tensorized multi-view subspace "
        "representation learning, IJCV, 2020."
    ),
    implementation="subspectra.methods.multiview.ltmsc:fit_linked",
    takes_links=True,
)

LMSC = replace(
    LTMSC,
    title="LMSC",
    summary="Subspace clustering of one latent code, from which all views follow linearly.",
    citation=(
        "C. Zhang, Q. Hu, H. Fu, P. Zhu and X. Cao, Latent multi-view subspace clustering, "
        "CVPR, 2017."
    ),
    implementation="subspectra.methods.multiview.lmsc:fit",
    fit_settings=LatentSettings,
)

GLMSC = replace(
    LTMSC,
    title="GLMSC",
    summary="LMSC with a small network, not a projection, from the latent code to each view.",
    citation=(
        "C. Zhang, H. Fu, Q. Hu, X. Cao, Y. Xie, D. Tao and D. Xu, Generalized latent multi-view "
        "subspace clustering, IEEE TPAMI, 2020."
    ),
    implementation="subspectra.methods.multiview.glmsc:fit",
    fit_settings=DecoderSettings,
)

CSMSC = replace(
    LTMSC,
    title="CSMSC",
    summary="Subspace clustering with coefficients that views share, and some of each view's own.",
    citation=(
        "S. Luo, C. Zhang, W. Zhang and X. Cao, Consistent and specific multi-view subspace "
        "clustering, AAAI, 2018."
    ),
    implementation="subspectra.methods.multiview.csmsc:fit",
    fit_settings=SharedSettings,
)
