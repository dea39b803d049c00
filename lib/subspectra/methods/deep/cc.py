"""Contrastive Clustering: a batch's rows contrast the samples, and its columns the clusters."""

from typing import Any

import torch
from torch import Tensor, nn

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.augmentations import augmenter_for
from subspectra.methods.deep.parts.contrastive import (
    INSTANCE_TEMPERATURE,
    WIDTH,
    Embedding,
    contrastive_loss,
    new_head,
)
from subspectra.methods.deep.parts.heads import balance, taught_head
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.settings import ContrastiveSettings
from subspectra.training.loop import Losses, adam, training

CLUSTER_TEMPERATURE = 1.0


def cluster_losses(probabilities: Tensor, balance_weight: float) -> Tensor:
    """The rows are one view of a batch, and then the other."""
    first, second = probabilities.chunk(2)
    columns = contrastive_loss(torch.cat([first.T, second.T]), CLUSTER_TEMPERATURE)
    return columns + balance_weight * (balance(first) + balance(second))


def fit(problem: Problem, **given: Any) -> Fitted:
    settings = ContrastiveSettings(**given)
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        inputs = Inputs.of(problem, trainer)
        views = augmenter_for(inputs, settings.neighbours)
        embedding, n_clusters = Embedding.restored(problem, inputs), problem.n_clusters
        head = new_head(n_clusters)
        if settings.warm_start:
            codes, first = (
                inputs.through(embedding.encoder),
                embedding.kmeans(inputs, n_clusters)[0],
            )
            head = taught_head(trainer, "warm start", codes, first, n_clusters, [WIDTH])
        model = inputs.placed(nn.ModuleList([embedding, head]))

        def losses(batch: Tensor) -> Losses:
            twice = batch.repeat(2)
            seen = views.strong(twice) if settings.augment else inputs.values[twice]
            codes = trainer.forward(embedding.encoder, seen)
            features, logits = (trainer.forward(h, codes) for h in (embedding.projection, head))
            rows = contrastive_loss(features, INSTANCE_TEMPERATURE)
            columns = cluster_losses(logits.softmax(dim=1), settings.balance_weight)
            return {
                "instances": settings.instance_weight * rows,
                "clusters": settings.cluster_weight * columns,
            }

        optimizer = adam(model.parameters(), settings.learning_rate)
        size, steps = settings.batch_size, settings.steps
        trainer.minimise("contrast", losses, model, optimizer, len(inputs), size, steps, True)
        if not settings.cluster_weight:
            return embedding.clustered(inputs, n_clusters)
        return inputs.classified(nn.Sequential(embedding.encoder, head))
