"""S²DSC-AG: the input game, and a label layer whose features should agree with their partition."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.expression import SubspaceNet
from subspectra.methods.deep.parts.gan import InputGan
from subspectra.methods.deep.parts.heads import one_hot, pair_affinity, taught_head
from subspectra.methods.deep.settings import S2DscAgSettings
from subspectra.training.loop import Losses, adam, descend, training

SEPARATION_WEIGHT = 0.1
HEAD_RATE = 1e-3


class LabelLayer(nn.Module):
    centres: Tensor

    def __init__(self, head: nn.Module, n_clusters: int, device: torch.device) -> None:
        super().__init__()
        self.head = head
        self.register_buffer("centres", torch.eye(n_clusters, device=device))

    def forward(self, codes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """L_clu, the probabilities, and their one-hot partition. The centres follow."""
        logits, n_clusters = self.head(codes), len(self.centres)
        features = normalize(logits.softmax(dim=1), dim=1)
        partition = one_hot(torch.cdist(features.detach(), self.centres).argmin(dim=1), n_clusters)
        sizes = partition.sum(dim=0)[:, None]
        centres = torch.where(sizes > 0, partition.T @ features / sizes.clamp(min=1), self.centres)
        self.centres = centres.detach()
        within = (features - partition @ centres).square().sum(dim=1).mean()
        between = 2 * centres.var(dim=0).sum() if n_clusters > 1 else 0  # the mean squared distance
        loss = cross_entropy(logits, partition) + within - SEPARATION_WEIGHT * between
        return loss, logits.softmax(dim=1), partition


def pair_loss(probabilities: Tensor, partition: Tensor) -> Tensor:
    return (partition @ partition.T - pair_affinity(probabilities)).square().mean()


def fit(problem: Problem, **given: Any) -> Fitted:
    settings, n_clusters = S2DscAgSettings(**given), problem.n_clusters
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        net = SubspaceNet(problem, trainer, settings).train_jointly()
        labels, codes = net.labels(), net.inputs.through(net.encoder)
        head = taught_head(trainer, "label layer", codes, labels, n_clusters)
        layer = LabelLayer(head, n_clusters, trainer.device)
        gan = InputGan(net.inputs, n_clusters, settings)
        gan.warm_up(net.forward().rebuilt, labels)
        of_head = adam(head[1:].parameters(), HEAD_RATE)

        def one_round(_: int) -> list[Losses]:
            found = net.forward()
            union = found.codes.detach()
            current = head(union).argmax(dim=1)
            played = gan.play(found.rebuilt, current)
            if settings.synthetic:
                union = torch.cat([union, trainer.outputs(net.encoder, gan.samples(current))])
            taught = descend(of_head, {"label layer": layer(union)[0]})
            clustering, probabilities, partition = layer(found.codes)
            added = {"clustering": clustering}
            if settings.pair_loss:
                added["pairs"] = pair_loss(probabilities, partition)
            return [{**played, **taught, **net.descend_with(found, added, settings)}]

        state = net, net.optimizer, layer, of_head, gan, *gan.optimizers
        trainer.repeat("self-supervision", settings.rounds, one_round, *state)
        partition = layer(net.inputs.through(net.encoder))[2]
        return net.fitted(label_layer=partition.argmax(dim=1).tolist())
