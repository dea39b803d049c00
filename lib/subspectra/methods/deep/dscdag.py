"""DSC-DAG: DASC, and a game on the inputs whose generated samples draw the data's codes."""

from typing import Any

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.discriminator import SubspaceDiscriminator, gaussian
from subspectra.methods.deep.parts.expression import SubspaceNet
from subspectra.methods.deep.parts.gan import InputGan
from subspectra.methods.deep.settings import DscDagSettings
from subspectra.training.loop import Losses, training


def fit(problem: Problem, **given: Any) -> Fitted:
    settings = DscDagSettings(**given)
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        net = SubspaceNet(problem, trainer, settings).train_jointly()
        judge = SubspaceDiscriminator.warmed_up(net, settings.basis_size, gaussian)
        gan = InputGan(net.inputs, problem.n_clusters, settings)
        gan.warm_up(net.forward().rebuilt, judge.labels)

        def one_round(number: int) -> list[Losses]:
            found, added = net.forward(), {}
            if number and number % settings.relabel_every == 0:
                judge.relabel(found.codes, net.labels())
            judged = dict(gan.play(found.rebuilt, judge.labels))
            if "mixtures" in settings.phases:
                judged["discriminator"] = judge.learn(found.codes)
                added["mixtures"] = judge.mixture_residual(found.codes)
            if "synthetic" in settings.phases:
                synthetic = trainer.outputs(net.encoder, gan.samples(judge.labels))
                judged["reversed discriminator"] = judge.learn_reversed(found.codes, synthetic)
                added["residual"] = judge.own_residual(found.codes)
            return [{**judged, **net.descend_with(found, added, settings)}]

        state = net, net.optimizer, judge, judge.optimizer, gan, *gan.optimizers
        trainer.repeat("adversarial", settings.rounds, one_round, *state)
        return net.fitted()
