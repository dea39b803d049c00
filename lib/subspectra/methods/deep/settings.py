"""The settings of the deep methods."""

from pydantic import PositiveInt

from subspectra.strict import Strict


class EmbedSettings(Strict):
    steps: PositiveInt = 2000
    """How many batches to train on."""


class RucSettings(Strict):
    epochs: PositiveInt = 20
    """How many turns each classifier takes."""
