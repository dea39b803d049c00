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
Augment = Annotated[bool, Field(description="Train on weak views of the samples.")]
Channels = list[PositiveInt]


class PretrainSettings(TrainingSettings):
    layers: Literal["auto", "dense", "none"] = "auto"
    """`auto` is convolutional for pictures and patches. `none` leaves the input as the code."""
    kernels: list[OddSize] = Field(default=[3, 3], min_length=1)
    """The size of each convolution, which halves the picture."""
    channels: Channels = [16, 8]
    """The channels after each convolution."""
    hidden: Channels = [256]
    """The sizes of the dense layers before the code."""
    code_size: PositiveInt = 32
    """The size of a dense code."""
    brightest: PositiveFloat = 1
    """Pictures are scaled to span 0 to this. At 255, biases count for next to nothing."""
    corruption: float = Field(default=0, ge=0, lt=1)
    """The share of the inputs that is dropped in training, for a denoising autoencoder."""
    augment: Augment = False
    steps: Steps = 2000
    batch_size: BatchSize = 64
    learning_rate: Rate = 1e-3

    @model_validator(mode="after")
    def _layers_agree(self) -> Self:
        if len(self.kernels) != len(self.channels):
            raise ValueError("give as many kernels as channels")
        return self


class DscSettings(TrainingSettings):
    labelling: Literal["refined", "plain"] = "refined"
    """`plain` cuts the coefficients' magnitudes, without `keep`, `dimension` and `power`."""
    keep: float = Field(default=0.2, gt=0, le=1)
    """The share ρ of each column's magnitudes to keep."""
    dimension: PositiveInt = 4
    """The dimension q that a subspace may have."""
    power: PositiveFloat = 4.0
    """The power γ that sharpens the affinity."""
    unit_diagonal: bool = False
    """Set the diagonal of the kept coefficients to 1, as the paper does for COIL20."""
    relative_weight: PositiveFloat = 3
    """The default of a and w, once divided by the mean square of a sample, and of a code."""
    reconstruction_weight: PositiveFloat | None = None
    """The weight a of ‖X - g(CZ)‖²."""
    expression_weight: PositiveFloat | None = None
    """The weight w of ‖Z - CZ‖²."""
    zero_diagonal: bool = True
    """Forbid a sample to rebuild itself."""
    start: Literal["ridge", "constant"] = "ridge"
    """The first coefficients: the best for the pre-trained codes or, as in the paper, all tiny."""
    steps: NonNegativeInt = 50
    """Full-batch steps of joint training. The loss is ill-posed, so more can cluster worse."""
    learning_rate: Rate = 1e-4


class ExtraLossSettings(DscSettings):
    rounds: NonNegativeInt = 40
    """Further steps with the added losses, after DSC-Net's."""
    round_rate: PositiveFloat = 2e-4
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
    phases: list[Literal["mixtures", "synthetic"]] = ["mixtures", "synthetic"]
    """The subspace discriminator's games: against mixed codes, and against generated ones."""


class S2DscAgSettings(GanSettings):
    pair_loss: bool = True
    """Make the label features' similarities agree with their partition."""
    synthetic: bool = True
    """Train the label layer on generated samples too."""


class DecSettings(TrainingSettings):
    steps: Steps = 2400
    batch_size: BatchSize = 256
    learning_rate: Rate = 0.01
    augment: Augment = True
    refresh_every: PositiveInt = 40
    """The steps T between new targets."""
    tolerance: float = Field(default=0.001, ge=0, le=1)
    """Stop when a smaller share of the labels has changed between two targets."""


class NcscSettings(TrainingSettings):
    batch_size: BatchSize = 1000
    """The samples that share one self-expression layer."""
    expression_weight: PositiveFloat | None = None
    """The weight w of ‖Z - CZ‖². By default 750 over ‖Z‖² in the warm start."""
    warm_start: PositiveInt = 2500
    """The samples whose spectral clusters the classifier first learns."""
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
    steps: Steps = 600
    warm_start: bool = True
    """The cluster head first learns k-means of the embedding. The paper's starts at random."""
    instance_weight: NonNegativeFloat = 1.0
    """The weight of the loss between samples."""
    cluster_weight: NonNegativeFloat = 1.0
    """The weight of the loss between clusters. At 0, labels are k-means of the features."""
    balance_weight: NonNegativeFloat = 0.1
    """How hard clusters are pushed towards equal sizes. The paper has 1."""
    augment: bool = True
    """`false` shows the same sample twice, as an ablation."""


class SpiceSettings(AugmentedSettings):
    stages: Literal[1, 2, 3] = 3
    """Stop at k-means of the embedding (1), at the best head (2), or after self-training (3)."""
    n_heads: PositiveInt = 10
    """How many heads compete. The one with the least loss is kept."""
    head_epochs: PositiveInt = 10
    """Passes over the samples in stage 2."""
    warm_start: bool = True
    """Each head's first lesson is a k-means of the embedding. The paper's start at random."""
    equal_sizes: bool = False
    """Give every cluster as many pseudo-labels, as the paper does. That splits large classes."""
    pool_size: PositiveInt = 5000
    """The samples M among which prototypes and pseudo-labels are chosen."""
    steps: Steps = 400
    learning_rate: Rate = 0.01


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
