"""NCSC: self-expression says which samples belong together, and a classifier says which do not.

Each batch's coefficients are the closed form, so nothing of size N × N is ever held.
"""

from collections.abc import Iterator
from typing import Any

import torch
from scipy import sparse
from torch import Tensor, nn

from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.autoencoder import Autoencoder
from subspectra.methods.deep.parts.expression import (
    check_alive,
    relative_weight,
    ridge_coefficients,
)
from subspectra.methods.deep.parts.heads import balance, pair_affinity, taught_head
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.settings import NcscSettings
from subspectra.partition.coefficients import NEGLIGIBLE_AFFINITY
from subspectra.partition.spectral import spectral_clustering
from subspectra.training.loop import Losses, adam, descend, training

TOGETHER_FIRST, TOGETHER_LATER, APART = 0.7, 0.9, 0.1  # u and l
TOTAL_WEIGHT = 750  # w‖Z‖². So strong a ridge favours near neighbours
SHARPNESS = 16  # a soft form of the threshold u, which would leave the graph in pieces
HIDDEN = 256
HEAD_STEPS = 10  # on each batch, before the joint one
AUTOENCODER_RATE = 1e-5
LEAST = 1e-4  # under a logarithm


def subspace_affinity(coefficients: Tensor) -> Tensor:
    magnitudes = (coefficients.abs() + coefficients.abs().T) / 2
    scaled = magnitudes / magnitudes.amax(dim=1, keepdim=True).clamp(min=1e-30)
    return scaled.maximum(torch.eye(len(scaled), device=scaled.device))


def surprise(affinity: Tensor, pairs: Tensor) -> Tensor:
    """The mean of -log over the flagged pairs of different samples, or 0 if there is none."""
    pairs = pairs.clone().fill_diagonal_(False)
    return -(affinity.clamp(min=LEAST).log() * pairs).sum() / pairs.sum().clamp(min=1)


def collaboration(
    subspace: Tensor, probabilities: Tensor, together: float, settings: NcscSettings
) -> Losses:
    classes = pair_affinity(probabilities)
    apart = classes < APART
    parted = surprise(1 - classes, apart)  # alone, the positive pairs would merge all clusters
    if subspace.requires_grad:
        parted = parted + surprise(1 - subspace, apart)
    return {
        "positive": settings.positive_weight * surprise(classes, subspace > together),
        "negative": settings.negative_weight * parted,
        "balance": balance(probabilities),
    }


def warm_start(
    inputs: Inputs, encoder: nn.Module, n_clusters: int, settings: NcscSettings
) -> tuple[nn.Sequential, float]:
    """A classifier that knows the spectral clusters of one large batch, and the weight w."""
    trainer = inputs.trainer
    (batch,) = trainer.batches(len(inputs), max(settings.warm_start, 2 * n_clusters), 1)
    codes = trainer.outputs(encoder, inputs.values[batch])
    check_alive(codes)
    w = settings.expression_weight or relative_weight(codes, TOTAL_WEIGHT / len(codes))
    strong = subspace_affinity(ridge_coefficients(codes, w, True)).fill_diagonal_(0) ** SHARPNESS
    graph = sparse.csr_array((strong + strong.T).hardshrink(NEGLIGIBLE_AFFINITY).cpu().numpy())
    labels = trainer.tensor(spectral_clustering(graph, n_clusters, trainer.rng)[0])
    return taught_head(trainer, "warm start", codes, labels, n_clusters, [HIDDEN]), w


def fit(problem: Problem, **given: Any) -> Fitted:
    settings, n_clusters = NcscSettings(**given), problem.n_clusters
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        inputs = Inputs.of(problem, trainer)
        autoencoder = Autoencoder.restored(problem, inputs)
        head, w = warm_start(inputs, autoencoder.encoder, n_clusters, settings)
        a = relative_weight(inputs.values, TOTAL_WEIGHT / min(len(inputs), settings.warm_start))
        of_head = adam(head[1:].parameters(), settings.learning_rate)
        groups = [{"params": autoencoder.parameters(), "lr": AUTOENCODER_RATE}]
        of_all = adam([*groups, {"params": head[1:].parameters()}], settings.learning_rate)

        def epoch(number: int) -> Iterator[Losses]:
            together = TOGETHER_LATER if 2 * number >= settings.epochs else TOGETHER_FIRST
            n_batches = max(len(inputs) // settings.batch_size, 1)
            for batch in trainer.batches(len(inputs), settings.batch_size, n_batches):
                samples = inputs.values[batch]
                codes = trainer.forward(autoencoder.encoder, samples)
                coefficients = ridge_coefficients(codes, w, zero_diagonal=True)
                subspace = subspace_affinity(coefficients)
                for _ in range(HEAD_STEPS):
                    found = head(codes.detach()).softmax(dim=1)
                    descend(of_head, collaboration(subspace.detach(), found, together, settings))
                expressed = coefficients @ codes
                rebuilt = trainer.forward(autoencoder.decoder, expressed)
                errors = (
                    a * (samples - rebuilt).square().sum() + w * (codes - expressed).square().sum()
                )
                own = {"self-expression": (errors + coefficients.square().sum()) / len(batch)}
                shared = collaboration(subspace, head(codes).softmax(dim=1), together, settings)
                yield descend(of_all, {**own, **shared})

        trainer.repeat("collaboration", settings.epochs, epoch, autoencoder, head, of_head, of_all)
        return inputs.classified(nn.Sequential(autoencoder.encoder, head))
