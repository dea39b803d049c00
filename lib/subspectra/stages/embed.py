"""A contrastive encoder of the representatives, for Contrastive Clustering, SPICE and RUC."""

from typing import Any

from subspectra.methods.deep.parts.contrastive import embed
from subspectra.methods.deep.pretrained import Pretrained
from subspectra.stages.features import Features


def run(features: Features, settings: dict[str, Any], seed: int, device: str) -> Pretrained:
    return embed(features.problem(0, [seed, 2], device), **settings)
