"""DEC: sharpen each code's soft assignment to the centres, and train towards that."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.augmentations import weak_or_plain
from subspectra.methods.deep.parts.autoencoder import Autoencoder
from subspectra.methods.deep.parts.expression import check_alive
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.settings import DecSettings
from subspectra.partition.kmeans import kmeans
from subspectra.training.loop import Losses, Memo, descend, sgd, training

KMEANS_STARTS = 20


def soft_assignment(codes: Tensor, centres: Tensor) -> Tensor:
    return normalize(1 / (1 + (codes[:, None] - centres).square().sum(dim=2)), p=1, dim=1)


def sharpened(assignment: Tensor) -> Tensor:
    return normalize(assignment.square() / assignment.sum(dim=0), p=1, dim=1)


def divergence(targets: Tensor, assignment: Tensor) -> Tensor:
    return nn.functional.kl_div(assignment.log(), targets, reduction="batchmean")


def fit(problem: Problem, **given: Any) -> Fitted:
    settings = DecSettings(**given)
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        inputs = Inputs.of(problem, trainer)
        encoder = Autoencoder.restored(problem, inputs).encoder
        codes = inputs.through(encoder)
        check_alive(codes)
        first = kmeans(codes.cpu().numpy(), problem.n_clusters, problem.rng, KMEANS_STARTS)[1]
        centres = nn.Parameter(trainer.tensor(first))
        model = nn.ModuleList([encoder, nn.ParameterList([centres])])
        optimizer = sgd(model.parameters(), settings.learning_rate)
        seen = weak_or_plain(inputs, settings.augment)
        last = Memo(labels=torch.full((len(inputs),), -1, device=trainer.device))

        def until_new_targets(_: int) -> Iterator[Losses]:
            assignment = soft_assignment(inputs.through(encoder), centres.detach())
            targets, labels = sharpened(assignment), assignment.argmax(dim=1)
            if (labels != last.labels).float().mean() < settings.tolerance:
                return
            last.labels = labels
            for batch in trainer.batches(len(inputs), settings.batch_size, settings.refresh_every):
                found = soft_assignment(trainer.forward(encoder, seen(batch)), centres)
                yield descend(optimizer, {"divergence": divergence(targets[batch], found)})

        n_rounds = -(-settings.steps // settings.refresh_every)
        trainer.repeat("clustering", n_rounds, until_new_targets, model, optimizer, last)
    final = centres.detach().cpu().numpy()
    return Fitted.around(final, inputs.metric(encoder), details=trainer.details)
