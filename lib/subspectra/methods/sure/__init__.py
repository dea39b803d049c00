"""SURE: clustering of views that are missing or unaligned."""

from pydantic import PositiveInt

from subspectra.strict import Strict


class SureSettings(Strict):
    epochs: PositiveInt = 80
    """How many times to pass over the paired samples."""
