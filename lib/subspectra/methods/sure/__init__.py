"""SURE: clustering of views that are missing or unaligned."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from subspectra.methods.declaration import Method, TrainingSettings


class SureSettings(TrainingSettings):
    epochs: PositiveInt = 120
    """Passes over the paired samples, each of 8 to 40 batches."""
    batch_size: PositiveInt = 128
    """Samples in a batch. Each is a true pair, and a negative of every other."""
    learning_rate: PositiveFloat = 3e-3
    """Of Adam."""
    hidden_size: PositiveInt = 512
    """The units in each of the three hidden layers of every encoder and decoder."""
    code_size: PositiveInt = 10
    """The size of each view's code."""
    negatives: PositiveFloat = 30
    """How much the negative pairs weigh, beside 1 for the true pairs."""
    reconstruction_weight: NonNegativeFloat = 0.5
    """The weight of each decoder's mean squared error."""
    robust: bool = True
    """Switch to the noise-robust loss once the negatives lie as far apart as the margin."""
    by_range: bool = False
    """Scale each feature by its range, for a view whose features have different units."""


SURE = Method(
    title="SURE",
    summary="Contrastive codes that pair unaligned views and fill in missing ones.",
    citation=(
        "M. Yang, Y. Li, P. Hu, J. Bai, J. Lv and X. Peng, Robust multi-view clustering with "
        "incomplete information, IEEE TPAMI, 2022."
    ),
    implementation="subspectra.methods.sure.lone:fit",
    fit_settings=SureSettings,
    defaults={"features": {"max_exact": 20_000, "n_representatives": 20_000}},
    multiview=True,
    completes=True,
)
