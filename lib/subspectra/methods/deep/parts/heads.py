"""Softmax heads, and the losses on their probabilities."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from subspectra.training.layers import dense
from subspectra.training.loop import Losses, Trainer, adam

TEACHING_STEPS, TEACHING_RATE, TEACHING_BATCH = 200, 1e-2, 1024


def one_hot(labels: Tensor, n_clusters: int) -> Tensor:
    """All zeros for the label -1."""
    return (labels[:, None] == torch.arange(n_clusters, device=labels.device)).float()


def balance(probabilities: Tensor) -> Tensor:
    """0 if the clusters are used evenly, and log K if only one is."""
    used = probabilities.mean(dim=0)
    return math.log(len(used)) + (used * used.clamp(min=1e-12).log()).sum()


def pair_affinity(probabilities: Tensor) -> Tensor:
    directions = normalize(probabilities, dim=1)
    return directions @ directions.T


class Standardise(nn.BatchNorm1d):
    """By fixed statistics. Features that hardly vary are not blown up."""

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, codes: Tensor) -> None:
        variances = codes.var(dim=0, correction=0)
        super().__init__(codes.shape[1], eps=0.1 * variances.mean().item() + 1e-12)
        self.requires_grad_(False).to(codes.device)
        self.running_mean, self.running_var = codes.mean(dim=0), variances

    def forward(self, codes: Tensor) -> Tensor:
        return (codes - self.running_mean) * (self.running_var + self.eps).rsqrt()


def taught_head(
    trainer: Trainer,
    phase: str,
    codes: Tensor,
    labels: Tensor,
    n_clusters: int,
    hidden: Sequence[int] = (),
) -> nn.Sequential:
    """A head on standardised codes, fitted to the labels that are not -1."""
    head = nn.Sequential(Standardise(codes), *dense([codes.shape[1], *hidden, n_clusters]))
    targets = one_hot(labels, n_clusters)

    def losses(batch: Tensor) -> Losses:
        return {"cross-entropy": cross_entropy(head(codes[batch]), targets[batch])}

    rate = TEACHING_RATE / (10 if hidden else 1)
    optimizer = adam(head.to(codes.device)[1:].parameters(), rate)
    trainer.minimise(phase, losses, head, optimizer, len(codes), TEACHING_BATCH, TEACHING_STEPS)
    return head
