"""DSC-Net: train the autoencoder and the self-expression layer jointly, and cut the layer."""

from typing import Any

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.expression import SubspaceNet
from subspectra.methods.deep.settings import DscSettings
from subspectra.training.loop import training


def fit(problem: Problem, **given: Any) -> Fitted:
    settings = DscSettings(**given)
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        return SubspaceNet(problem, trainer, settings).train_jointly().fitted()
