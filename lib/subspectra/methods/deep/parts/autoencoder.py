"""Autoencoders, convolutional and dense, and their pre-training."""

from math import prod
from typing import Any

from torch import Tensor, nn

from subspectra.methods.contract import Problem
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.parts.weights import kept, restore
from subspectra.methods.deep.pretrained import Pretrained
from subspectra.methods.deep.settings import PretrainSettings
from subspectra.training.layers import Dropout, Shape, dense, growing, halved, shrinking
from subspectra.training.loop import Losses, adam, training


class Autoencoder(nn.Module):
    def __init__(self, shape: Shape, settings: PretrainSettings) -> None:
        super().__init__()
        if settings.layers == "auto" and len(shape) == 3:
            shapes = halved(shape, settings.channels)
            self.encoder = shrinking(shapes, settings.kernels)
            self.decoder = growing(shapes, settings.kernels)
        else:
            code = [] if settings.layers == "none" else [*settings.hidden, settings.code_size]
            sizes = [prod(shape), *code]
            self.encoder = nn.Sequential(nn.Flatten(), *dense(sizes))
            self.decoder = nn.Sequential(*dense(sizes[::-1]), nn.Unflatten(1, shape))
        for name, values in self.named_parameters():
            (nn.init.xavier_uniform_ if name.endswith("weight") else nn.init.zeros_)(values)

    @classmethod
    def restored(cls, problem: Problem, inputs: Inputs) -> "Autoencoder":
        assert problem.pretrained, "the method declares pretrain_settings"
        network = cls(inputs.shape, PretrainSettings(**problem.pretrained.settings))
        restore(network, problem.pretrained, inputs.trainer)
        return inputs.placed(network)


def pretrain(problem: Problem, **given: Any) -> Pretrained:
    settings = PretrainSettings(**given)
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        inputs = Inputs.of(problem, trainer, settings.brightest)
        network = inputs.placed(Autoencoder(inputs.shape, settings))
        corrupt = [Dropout(settings.corruption)] if settings.corruption else []
        whole = nn.Sequential(*corrupt, network.encoder, network.decoder)

        def losses(batch: Tensor) -> Losses:
            samples = inputs.values[batch]
            return {"reconstruction": (trainer.forward(whole, samples) - samples).square().mean()}

        if settings.layers != "none":
            optimizer = adam(network.parameters(), settings.learning_rate)
            size, steps = settings.batch_size, settings.steps
            trainer.minimise("autoencoder", losses, network, optimizer, len(inputs), size, steps)
    return kept(network, settings, trainer)
