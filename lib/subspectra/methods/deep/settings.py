"""The settings of the deep methods."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from subspectra.methods.declaration import OddSize, TrainingSettings

Steps = Annotated[int, Field(ge=0, description="How many batches to train on.")]
BatchSize = Annotated[int, Field(ge=2, description="The samples in a batch.")]
Rate = Annotated[float, Field(gt=0, description="The optimiser's step size.")]
Share = Annotated[float, Field(ge=0, le=1)]
Channels = list[PositiveInt]
Keep = Annotated[
    float, Field(gt=0, le=1, description="The share ρ of each sample's coefficients to keep.")
]
Dimension = Annotated[int, Field(gt=0, description="The dimension q that a subspace may have.")]
Power = Annotated[float, Field(gt=0, description="The power γ that sharpens the affinity.")]


class PretrainSettings(TrainingSettings):
    layers: Literal["auto", "dense", "none"] = "auto"
    """`auto` is convolutional for pictures and patches. `none` leaves the input as the code."""
    kernels: list[OddSize] = Field(default=[3, 3], min_length=1)
    """The size of each convolution, which halves the picture."""
    channels: Channels = [16, 32]
    """The channels after each convolution."""
    hidden: Channels = [256]
    """The sizes of the dense layers before the code."""
    code_size: PositiveInt = 32
    """The size of a dense code."""
    corruption: float = Field(default=0, ge=0, lt=1)
    """The share of the inputs that is dropped in training, for a denoising autoencoder."""
    steps: Steps = 2000
    batch_size: BatchSize = 64
    learning_rate: Rate = 1e-3

    @model_validator(mode="after")
    def _layers_agree(self) -> Self:
        if len(self.kernels) != len(self.channels):
            raise ValueError("give as many kernels as channels")
        return self


class LabellingSettings(TrainingSettings):
    labelling: Literal["refined", "plain"] = "refined"
    """`plain` cuts the coefficients' magnitudes, without `keep`, `dimension` and `power`."""
    keep: Keep = 0.2
    dimension: Dimension = 4
    power: Power = 4.0
    unit_diagonal: bool = False
    """Set the diagonal of the kept coefficients to 1, as the paper does for COIL20."""


class DscSettings(LabellingSettings):
    reconstruction_weight: PositiveFloat | None = None
    """The weight a, for pictures from 0 to 1. By default 100 over a sample's mean square."""
    expression_weight: PositiveFloat | None = None
    """The weight w of ‖Z - CZ‖². By default 100 over a code's mean square."""
    zero_diagonal: bool = False
    """Forbid a sample to rebuild itself."""
    start: Literal["ridge", "constant"] = "ridge"
    """The first coefficients: the best for the pre-trained codes or, as in the paper, all tiny."""
    steps: NonNegativeInt = 50
    """Full-batch steps of joint training. The loss is ill-posed, so more can cluster worse."""
    learning_rate: Rate = 1e-4


class ExtraLossSettings(DscSettings):
    rounds: NonNegativeInt = 40
    """Further steps with the added losses, after DSC-Net's."""
    round_rate: PositiveFloat = 1e-4
    """The step size in those rounds."""
    gradient_share: NonNegativeFloat = 0.3
    """The size η of the added losses' gradient in the encoder, beside 1 for DSC-Net's loss."""
    fixed_weight: NonNegativeFloat | None = None
    """A constant weight λ for the added losses, instead of `gradient_share`."""


class DascSettings(ExtraLossSettings):
    basis_size: PositiveInt | None = None
    """The dimension r of each cluster's basis. By default a third of a cluster, up to 30."""
    relabel_every: PositiveInt = 10
    """The rounds between new cuts of the coefficients."""


class GanSettings(ExtraLossSettings):
    warm_up: NonNegativeInt = 600
    """Batches of the input game before its samples are first used."""
    generator: Literal["gan", "noise"] = "gan"
    """`noise` replaces the generated samples by uniform noise, as an ablation."""


class DscDagSettings(GanSettings, DascSettings):
    zero_diagonal: bool = True
    """Forbid a sample to rebuild itself."""
    phases: list[Literal["mixtures", "synthetic"]] = ["mixtures", "synthetic"]
    """The subspace discriminator's games: against mixed codes, and against generated ones."""


class S2DscAgSettings(GanSettings):
    zero_diagonal: bool = True
    """Forbid a sample to rebuild itself."""
    pair_loss: bool = True
    """Make the label features' similarities agree with their partition."""
    synthetic: bool = True
    """Train the label layer on generated samples too."""


class DecSettings(TrainingSettings):
    steps: Steps = 4000
    batch_size: BatchSize = 256
    learning_rate: Rate = 0.01
    refresh_every: PositiveInt = 40
    """The steps T between new targets."""
    tolerance: Share = 0.001
    """Stop when a smaller share of the labels has changed between two targets."""


class NcscSettings(LabellingSettings):
    mixed_precision: bool = False
    """Compute the layers in bfloat16 on CPUs that have it built in."""
    batch_size: BatchSize = 1000
    """The samples that share one self-expression layer."""
    expression_weight: PositiveFloat | None = None
    """The weight w of ‖Z - CZ‖². By default 100 over a code's mean square."""
    epochs: NonNegativeInt = 20
    """Passes of collaborative training after the classifier's warm start."""
    positive_weight: NonNegativeFloat = 1.0
    """The weight of the pairs that the coefficients join."""
    negative_weight: NonNegativeFloat = 1.0
    """The weight of the pairs that the classifier parts."""
    learning_rate: Rate = 1e-4


class AugmentedSettings(TrainingSettings):
    neighbours: NonNegativeInt = 5
    """A strong view may show one of this many nearest samples instead. 0 turns that off."""


class EmbedSettings(AugmentedSettings):
    steps: Steps = 1500
    batch_size: BatchSize = 256
    learning_rate: Rate = 1e-3


class ContrastiveSettings(EmbedSettings):
    steps: Steps = 2500
    instance_weight: NonNegativeFloat = 1.0
    """The weight of the loss between samples."""
    cluster_weight: NonNegativeFloat = 1.0
    """The weight of the loss between clusters. At 0, labels are k-means of the features."""
    balance_weight: NonNegativeFloat = 1.0
    """How hard clusters are pushed towards equal sizes."""
    augment: bool = True
    """`false` shows the same sample twice, as an ablation."""


class SpiceSettings(AugmentedSettings):
    stages: Literal[1, 2, 3] = 3
    """Stop at k-means of the embedding (1), at the best head (2), or after self-training (3)."""
    n_heads: PositiveInt = 10
    """How many heads compete. The one with the least loss is kept."""
    head_epochs: PositiveInt = 20
    """Passes over the samples in stage 2."""
    pool_size: PositiveInt = 5000
    """The samples M among which prototypes and pseudo-labels are chosen."""
    steps: Steps = 800
    learning_rate: Rate = 0.03


class RucSettings(AugmentedSettings):
    selection: Literal["confidence", "metric", "hybrid"] = "hybrid"
    """Labels count as clean if they are sure, if the neighbours agree, or if both hold."""
    epochs: PositiveInt = 12
    """How many turns each of the two classifiers takes."""
    steps: PositiveInt = 40
    """The batches in a turn."""
    batch_size: BatchSize = 64
    learning_rate: Rate = 0.01
    unclean_weight: NonNegativeFloat = 25
    """The weight λ_u of the loss on the samples whose labels are not trusted."""
    label_smoothing: float = Field(default=0.5, ge=0, lt=1)
    """The share of a clean label that goes to the other clusters, for strong views."""
