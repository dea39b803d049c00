"""RUC: two classifiers learn from the labels that look clean, and guess the rest for each other."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.augmentations import Augmenter, augmenter_for
from subspectra.methods.deep.parts.contrastive import WIDTH, Embedding
from subspectra.methods.deep.parts.heads import one_hot, taught_head
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.parts.reliability import SURE, neighbour_votes, with_every_cluster
from subspectra.methods.deep.settings import RucSettings
from subspectra.training.loop import Losses, Memo, Trainer, cool, descend, sgd, training
from subspectra.training.network import Vote

N_FOLDS = 3
MIXING = 4.0  # of the Beta distribution
WEIGHT_DECAY = 5e-4


def refine(
    problem: Problem, labels: np.ndarray, certainty: np.ndarray | None, **given: Any
) -> Fitted:
    """`certainty` is the base method's probability for each label, if it has any."""
    settings, n_clusters = RucSettings(**given), problem.n_clusters
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        inputs = Inputs.of(problem, trainer)
        embedding = Embedding.restored(problem, inputs)
        features, first = inputs.through(embedding), trainer.tensor(labels).long()
        if certainty is None:
            sureness = cross_validated(trainer, features, first, n_clusters)
        else:
            sureness = trainer.tensor(certainty)
        votes = neighbour_votes(features, first, n_clusters)
        clean, merit = select(settings.selection, sureness, votes, first)
        clean = with_every_cluster(clean, merit, first)
        pair = CoTraining(inputs, embedding.encoder, n_clusters, first, clean, settings)
        state = *pair.networks, *pair.optimizers, pair.known
        trainer.repeat("ruc", settings.epochs, pair.epoch, *state)
    vote = Vote(tuple(inputs.network(network) for network in pair.networks))
    details = trainer.details | {"clean_share": clean.float().mean().item()}
    return Fitted.around(np.eye(n_clusters, dtype="f4"), (inputs.scaling, vote), details=details)


def cross_validated(trainer: Trainer, features: Tensor, labels: Tensor, n_clusters: int) -> Tensor:
    """The probability of each sample's label, by a head that has not seen it."""
    folds = torch.randperm(len(labels), device=labels.device) % N_FOLDS
    found = features.new_zeros(len(labels), n_clusters)
    for fold in range(N_FOLDS):
        unseen = folds == fold
        others = labels.masked_fill(unseen, -1)
        head = taught_head(trainer, f"fold {fold + 1}", features, others, n_clusters)
        found[unseen] = trainer.outputs(head, features).softmax(dim=1)[unseen]
    return found.gather(1, labels[:, None])[:, 0]


def select(
    selection: str, sureness: Tensor, votes: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor]:
    """Flags on the clean labels, and a merit that ranks all."""
    support = votes.gather(1, labels[:, None])[:, 0]
    sure, agreed = sureness >= SURE, support == votes.amax(dim=1)
    return {
        "confidence": (sure, sureness),
        "metric": (agreed, support),
        "hybrid": (sure & agreed, sureness + support),
    }[selection]


def sharp(probabilities: Tensor) -> Tensor:
    return normalize(probabilities.square(), p=1, dim=1)


def smoothed(hot: Tensor, share: float) -> Tensor:
    return (1 - share) * hot + share * (1 - hot) / max(hot.shape[1] - 1, 1)


def mixed(samples: Tensor, targets: Tensor, rng: np.random.Generator) -> list[Tensor]:
    """MixMatch: each with a random other, and more of itself."""
    own = max(draw := rng.beta(MIXING, MIXING), 1 - draw)
    others = torch.randperm(len(samples), device=samples.device)
    return [values[others].lerp(values, own) for values in (samples, targets)]


class CoTraining:
    def __init__(
        self,
        inputs: Inputs,
        encoder: nn.Module,
        n_clusters: int,
        labels: Tensor,
        clean: Tensor,
        settings: RucSettings,
    ) -> None:
        self.inputs, self.trainer, self.settings = inputs, inputs.trainer, settings
        self.views: Augmenter = augmenter_for(inputs, settings.neighbours)
        self.n_clusters = n_clusters
        self.networks = [
            inputs.placed(nn.Sequential(deepcopy(encoder), nn.Linear(WIDTH, n_clusters)))
            for _ in range(2)
        ]
        self.optimizers = [
            sgd(net.parameters(), settings.learning_rate, weight_decay=WEIGHT_DECAY, nesterov=True)
            for net in self.networks
        ]
        trust = torch.zeros(2, len(labels), device=labels.device)  # ω of each network
        self.known = Memo(labels=labels.clone(), clean=clean.clone(), trust=trust)

    def epoch(self, number: int) -> Iterator[Losses]:
        settings, known = self.settings, self.known
        progress = number / settings.epochs
        for own, optimizer in enumerate(self.optimizers):
            cool(optimizer, progress)
            unclean = ~known.clean if not known.clean.all() else known.clean
            for clean, rest in zip(*map(self._batches, (known.clean, unclean)), strict=True):
                losses = self._losses(own, clean, rest, ramp=max(progress, 0.1))
                yield {**descend(optimizer, losses), "clean share": known.clean.float().mean()}
            self._refurbish(own)

    def _batches(self, flags: Tensor) -> Tensor:
        numbers, settings = flags.nonzero()[:, 0], self.settings
        return numbers[self.trainer.batches(len(numbers), settings.batch_size, settings.steps)]

    def targets(
        self, own: int, clean: Tensor, of_clean: Tensor, of_unclean: Tensor
    ) -> list[Tensor]:
        """From two views of each sample. A clean label is co-refined by the partner's belief."""

        def belief(network: int, seen: Tensor) -> Tensor:
            logits = self.trainer.outputs(self.networks[network], seen)
            return logits.softmax(dim=1).unflatten(0, (2, -1)).mean(dim=0)

        hot = one_hot(self.known.labels[clean], self.n_clusters)
        refined = hot.lerp(belief(1 - own, of_clean), self.known.trust[1 - own, clean, None])
        return [sharp(refined), sharp(belief(0, of_unclean) + belief(1, of_unclean))]

    def _losses(self, own: int, clean: Tensor, unclean: Tensor, ramp: float) -> Losses:
        seen = [self.views.weak(batch.repeat(2)) for batch in (clean, unclean)]
        wanted = torch.cat([target.repeat(2, 1) for target in self.targets(own, clean, *seen)])
        blends, wanted = mixed(torch.cat(seen), wanted, self.trainer.rng)
        logits = self.trainer.forward(
            self.networks[own], torch.cat([blends, self.views.strong(clean)])
        )
        of_clean, of_unclean, of_strong = logits.split([*map(len, seen), len(clean)])
        hot = one_hot(self.known.labels[clean], self.n_clusters)
        error = (of_unclean.softmax(dim=1) - wanted[len(of_clean) :]).square().mean()
        return {
            "clean": cross_entropy(of_clean, wanted[: len(of_clean)]),
            "unclean": self.settings.unclean_weight * ramp * error,
            "smoothed": cross_entropy(of_strong, smoothed(hot, self.settings.label_smoothing)),
        }

    def _refurbish(self, own: int) -> None:
        known = self.known
        certainty, guesses = self.inputs.through(self.networks[own]).softmax(dim=1).max(dim=1)
        low, high = certainty.aminmax()
        known.trust[own] = (certainty - low) / (high - low).clamp(min=1e-12)
        joining = ~known.clean & (certainty >= SURE)
        known.labels, known.clean = (
            torch.where(joining, guesses, known.labels),
            known.clean | joining,
        )
