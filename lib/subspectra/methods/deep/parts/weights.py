"""Handing a network from one stage to the next."""

import torch
from torch import nn

from subspectra.methods.deep.pretrained import Pretrained
from subspectra.strict import Strict
from subspectra.training.loop import Trainer


def kept(network: nn.Module, settings: Strict, trainer: Trainer) -> Pretrained:
    weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    return Pretrained(settings.model_dump(), weights, trainer.history)


def restore(network: nn.Module, pretrained: Pretrained, trainer: Trainer) -> None:
    network.load_state_dict({name: torch.tensor(w) for name, w in pretrained.weights.items()})
    trainer.history |= pretrained.history
