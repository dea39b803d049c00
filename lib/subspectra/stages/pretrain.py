"""An autoencoder of the representatives. Methods with the same settings for it share it."""

from typing import Any

from subspectra.methods.deep.parts.autoencoder import pretrain
from subspectra.methods.deep.pretrained import Pretrained
from subspectra.stages.features import Features


def run(features: Features, settings: dict[str, Any], seed: int, device: str) -> Pretrained:
    return pretrain(features.problem(0, [seed, 1], device), **settings)
