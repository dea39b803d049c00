"""SPICE: a contrastive embedding, heads that prototypes teach, and training on reliable labels."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.augmentations import Augmenter, augmenter_for
from subspectra.methods.deep.parts.contrastive import Embedding, new_head
from subspectra.methods.deep.parts.heads import one_hot
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.parts.reliability import SURE, neighbour_votes, with_every_cluster
from subspectra.methods.deep.settings import SpiceSettings
from subspectra.partition.kmeans import kmeans
from subspectra.training.loop import Losses, adam, descend, sgd, training

HEAD_RATE, HEAD_BATCH = 5e-3, 128

AGREEING = 0.9
LABELLED_BATCH, UNLABELLED_BATCH = 32, 224
CONFIDENT = 0.95
WEIGHT_DECAY = 5e-4
AVERAGED_SHARE = 0.1  # of the steps. The paper's average, of 1,000, would outlast this training


def fit(problem: Problem, **given: Any) -> Fitted:
    settings, n_clusters = SpiceSettings(**given), problem.n_clusters
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        inputs = Inputs.of(problem, trainer)
        embedding = Embedding.restored(problem, inputs)
        if settings.stages == 1:
            return embedding.clustered(inputs, n_clusters)
        views = augmenter_for(inputs, settings.neighbours)
        features = normalize(inputs.through(embedding), dim=1)
        head = best_head(inputs, views, embedding.encoder, features, n_clusters, settings)
        classifier: nn.Module = nn.Sequential(embedding.encoder, head)
        if settings.stages == 2:
            return inputs.classified(classifier)
        certainty, labels = inputs.through(classifier).softmax(dim=1).max(dim=1)
        agreeing = neighbour_votes(features, labels, n_clusters).gather(1, labels[:, None])[:, 0]
        reliable = (certainty > SURE) & (agreeing >= AGREEING)
        reliable = with_every_cluster(reliable, certainty + agreeing, labels)
        targets = one_hot(labels, n_clusters) * reliable[:, None]
        classifier = fix_match(inputs, views, classifier, targets, settings)
        return inputs.classified(classifier, reliable_share=reliable.float().mean().item())


def pseudo_labels(probabilities: Tensor, features: Tensor, equal: bool) -> tuple[Tensor, Tensor]:
    """Samples, and a label for each.

    If `equal`, each prototype takes as many as any other. Otherwise each sample takes a prototype.
    """
    n_samples, n_clusters = probabilities.shape
    count = max(n_samples // n_clusters, 1)
    prototypes = features[probabilities.T.topk(max(count // 2, 1)).indices].mean(dim=1)
    if not equal:
        nearest = torch.cdist(features, prototypes).argmin(dim=1)
        return torch.arange(n_samples, device=nearest.device), nearest
    chosen = (prototypes @ features.T).topk(count).indices
    return chosen.flatten(), torch.arange(chosen.numel(), device=chosen.device) // count


def _head_loss(head: nn.Module, codes: Tensor, labels: Tensor) -> Tensor:
    """The paper's double softmax, under which an unsure head learns slowly."""
    probabilities = head(codes).softmax(dim=1)
    return cross_entropy(probabilities, one_hot(labels, probabilities.shape[1]))


def best_head(
    inputs: Inputs,
    views: Augmenter,
    encoder: nn.Module,
    features: Tensor,
    n_clusters: int,
    settings: SpiceSettings,
) -> nn.Module:
    trainer = inputs.trainer
    heads = inputs.placed(nn.ModuleList(new_head(n_clusters) for _ in range(settings.n_heads)))
    optimizer = adam(heads.parameters(), HEAD_RATE)

    @torch.no_grad()
    def lessons(codes: Tensor, own: Tensor) -> list[tuple[Tensor, Tensor]]:
        return [
            pseudo_labels(head(codes).softmax(dim=1), own, settings.equal_sizes) for head in heads
        ]

    def first_lesson(own: Tensor) -> tuple[Tensor, Tensor]:
        labels = kmeans(own.cpu().numpy(), n_clusters, trainer.rng)[0]
        return torch.arange(len(own), device=own.device), trainer.tensor(labels)

    def epoch(number: int) -> Iterator[Losses]:
        first = [first_lesson(features) for _ in heads if settings.warm_start and number == 0]
        n_pools = max(round(len(inputs) / settings.pool_size), 1)
        for pool in trainer.batches(len(inputs), len(inputs) // n_pools, n_pools):
            weak, strong = (trainer.outputs(encoder, v(pool)) for v in (views.weak, views.strong))
            if first:
                taught = [(chosen[: len(pool)], labels[pool]) for chosen, labels in first]
            else:
                taught = lessons(weak, features[pool])
            count = len(taught[0][0])
            for batch in trainer.batches(count, HEAD_BATCH, max(count // HEAD_BATCH, 1)):
                each = [
                    _head_loss(head, strong[chosen[batch]], labels[batch])
                    for head, (chosen, labels) in zip(heads, taught, strict=True)
                ]
                yield descend(optimizer, {"pseudo-labels": torch.stack(each).mean()})

    trainer.repeat("heads", settings.head_epochs, epoch, heads, optimizer)
    codes = inputs.through(encoder)
    losses = [
        _head_loss(head, codes[chosen], labels).item()
        for head, (chosen, labels) in zip(heads, lessons(codes, features), strict=True)
    ]
    return heads[losses.index(min(losses))]


def fix_match(
    inputs: Inputs, views: Augmenter, model: nn.Module, targets: Tensor, settings: SpiceSettings
) -> nn.Module:
    """`targets` are one-hot for the reliable samples, and zero for the rest."""
    trainer, n_clusters = inputs.trainer, targets.shape[1]
    chances = normalize(targets, p=1, dim=0).sum(dim=1).cpu()  # as likely for every cluster
    decay = 1 - 1 / max(AVERAGED_SHARE * settings.steps, 1)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)

    def losses(batch: Tensor) -> Losses:
        average.update_parameters(model)
        known = chances.multinomial(LABELLED_BATCH, replacement=True).to(batch.device)
        certainty, guesses = trainer.outputs(model, views.weak(batch)).softmax(dim=1).max(dim=1)
        logits = trainer.forward(model, torch.cat([views.weak(known), views.strong(batch)]))
        confident = one_hot(guesses, n_clusters) * (certainty >= CONFIDENT)[:, None]
        return {
            "reliable": cross_entropy(logits[:LABELLED_BATCH], targets[known]),
            "confident": cross_entropy(logits[LABELLED_BATCH:], confident),
        }

    optimizer = sgd(model.parameters(), settings.learning_rate, weight_decay=WEIGHT_DECAY)
    state, steps = nn.ModuleList([model, average]), settings.steps
    trainer.minimise(
        "self-training", losses, state, optimizer, len(inputs), UNLABELLED_BATCH, steps, True
    )
    return average.module
