"""DASC: mixtures of a pure cluster's codes stay in its subspace, so make all mixtures do that."""

from typing import Any

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.discriminator import SubspaceDiscriminator, uniform
from subspectra.methods.deep.parts.expression import SubspaceNet
from subspectra.methods.deep.settings import DascSettings
from subspectra.training.loop import Losses, training


def fit(problem: Problem, **given: Any) -> Fitted:
    settings = DascSettings(**given)
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        net = SubspaceNet(problem, trainer, settings).train_jointly()
        judge = SubspaceDiscriminator.warmed_up(net, settings.basis_size, uniform)

        def one_round(number: int) -> list[Losses]:
            found = net.forward()
            if number and number % settings.relabel_every == 0:
                judge.relabel(found.codes, net.labels())
            judged = {"discriminator": judge.learn(found.codes)}
            added = {"mixtures": judge.mixture_residual(found.codes)}
            return [{**judged, **net.descend_with(found, added, settings)}]

        state = net, net.optimizer, judge, judge.optimizer
        trainer.repeat("adversarial", settings.rounds, one_round, *state)
        return net.fitted()
