"""The subspace discriminator: a basis for each cluster, which scores codes by their residual."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from subspectra.methods.deep.parts.expression import SubspaceNet
from subspectra.training.loop import Losses, adam, descend

MARGIN = 0.1  # ε
OVERLAP_WEIGHT = 0.01  # β₁ and β₂
REAL_SHARE = 0.9
RATE = 2e-4
WARM_UP_STEPS, STEPS = 100, 5
MAX_BASIS = 30
MAX_MEMBERS = 2  # times a cluster's mean size; a larger one is sampled

Weights = Callable[[Tensor], Tensor]  # draws the weights of mixtures, in the shape of a tensor


def uniform(like: Tensor) -> Tensor:
    return 1 - torch.rand_like(like)


def gaussian(like: Tensor) -> Tensor:
    """Within (0, 1], by the inverse distribution: PyTorch's own draws again and again."""
    return (uniform(like) * math.erf(0.5**0.5)).erfinv() * 2**0.5


def residuals(lengths: Tensor | float, along: Tensor, bases: Tensor) -> Tensor:
    """‖z - UUᵀz‖², from ‖z‖² and Uᵀz (clusters × codes × r), so that no code is rebuilt."""
    return lengths - (along * (2 * along - along @ (bases.mT @ bases))).sum(dim=2)


def overlap(bases: Tensor) -> Tensor:
    """Ω, whose two terms have one weight, and so are one distance from the identity."""
    columns = bases.mT.flatten(0, 1)
    identity = torch.eye(len(columns), device=columns.device)
    return OVERLAP_WEIGHT * (columns @ columns.T - identity).square().sum() / len(bases)


class Members:
    """Each cluster's codes at unit length, as clusters × places × d. Not every place is held."""

    def __init__(self, codes: Tensor, membership: Tensor) -> None:
        count = min(int(membership.sum(dim=1).max()), MAX_MEMBERS * len(codes) // len(membership))
        places = (membership + torch.rand_like(membership.float()) / 2).topk(count).indices
        self.codes, self.held = normalize(codes, dim=1)[places], membership.gather(1, places)
        self.cosines = self.codes @ self.codes.mT

    def residuals(self, bases: Tensor) -> Tensor:
        return residuals(1, self.codes @ bases, bases)[self.held]

    def real_and_fake(self, bases: Tensor, weights: Weights) -> tuple[Tensor, Tensor, Tensor]:
        """Residuals of members and of mixtures, and the weights of a mean over the best members."""
        along, held = self.codes @ bases, self.held
        real = residuals(1, along, bases)
        ranks = real.detach().masked_fill(~held, torch.inf).argsort(dim=1).argsort(dim=1)
        best = (ranks < REAL_SHARE * held.sum(dim=1, keepdim=True)).float()
        mixing = normalize(weights(self.cosines) * held[:, None], p=1, dim=2)
        fake = residuals((mixing @ self.cosines * mixing).sum(dim=2), mixing @ along, bases)
        return real, fake, normalize(best, p=1, dim=1) / len(held)


class SubspaceDiscriminator(nn.Module):
    """It takes codes of any length, and works on their directions."""

    labels: Tensor

    def __init__(
        self, codes: Tensor, labels: Tensor, n_clusters: int, size: int | None, weights: Weights
    ) -> None:
        super().__init__()
        size = size or min(max(len(codes) // n_clusters // 3, 1), MAX_BASIS)
        size = max(min(size, codes.shape[1] // 2), 1)  # a full basis would leave no residual
        self.n_clusters, self.weights = n_clusters, weights
        self.weight = nn.Parameter(torch.randn(n_clusters, codes.shape[1], size).to(codes))
        self.register_buffer("labels", labels)
        self._restart(codes, range(n_clusters))
        self.optimizer = adam(self.parameters(), RATE)

    @classmethod
    def warmed_up(
        cls, net: SubspaceNet, size: int | None, weights: Weights
    ) -> "SubspaceDiscriminator":
        codes = net.inputs.through(net.encoder)
        judge = cls(codes, net.labels(), net.n_clusters, size, weights)

        def one_round(_: int) -> list[Losses]:
            return [{"discriminator": judge.learn(codes)}]

        net.trainer.repeat("bases", WARM_UP_STEPS // STEPS, one_round, judge, judge.optimizer)
        return judge

    @property
    def bases(self) -> Tensor:
        return normalize(self.weight, dim=1)

    def learn(self, codes: Tensor) -> Tensor:
        """Fit each cluster's best members, and not their mixtures."""
        members = self._members(codes.detach())
        for _ in range(STEPS):
            bases = self.bases
            real, fake, shares = members.real_and_fake(bases, self.weights)
            loss = ((real + (MARGIN - fake).relu()) * shares).sum() + overlap(bases)
            descend(self.optimizer, {"discriminator": loss})
        return loss.detach()

    def mixture_residual(self, codes: Tensor) -> Tensor:
        """L_adv: small if mixtures of a cluster's codes stay in its subspace."""
        _, fake, shares = self._members(codes).real_and_fake(self.bases.detach(), self.weights)
        return (fake * shares).sum()

    def learn_reversed(self, codes: Tensor, synthetic: Tensor) -> Tensor:
        """Fit each synthetic code by its nearest basis, and not the data's codes."""
        bases = self.bases
        fitted = self.all_residuals(synthetic.detach(), bases).amin(dim=0).mean()
        repelled = (MARGIN - self._members(codes.detach()).residuals(bases)).relu().mean()
        return descend(self.optimizer, {"loss": fitted + repelled + overlap(bases)})["loss"]

    def own_residual(self, codes: Tensor) -> Tensor:
        return self._members(codes).residuals(self.bases.detach()).mean()

    def all_residuals(self, codes: Tensor, bases: Tensor) -> Tensor:
        """Bases × codes, without a copy of the codes for each basis."""
        along = torch.einsum("nd,kdr->knr", normalize(codes, dim=1), bases)
        return residuals(1, along, bases)

    @torch.no_grad()
    def relabel(self, codes: Tensor, labels: Tensor) -> None:
        """Each cluster claims the basis that fits it best. One that loses its claim starts anew."""
        members = self._membership(labels).float()
        if not members.sum(dim=1).all():
            return
        misfit = normalize(members, p=1, dim=1) @ self.all_residuals(codes, self.bases).T
        least, claims = misfit.min(dim=1)
        numbers: dict[int, int] = {}
        for cluster in least.argsort().tolist():
            if (claim := int(claims[cluster])) not in numbers.values():
                numbers[cluster] = claim
        free = sorted(set(range(self.n_clusters)) - set(numbers.values()))
        spare = iter(free)
        order = [numbers[c] if c in numbers else next(spare) for c in range(self.n_clusters)]
        self.labels.copy_(labels.new_tensor([*order, -1])[labels])
        self._restart(codes, free)

    @torch.no_grad()
    def _restart(self, codes: Tensor, clusters: list[int] | range) -> None:
        for cluster in clusters:
            own = normalize(codes[self.labels == cluster], dim=1)
            leading = torch.linalg.svd(own, full_matrices=False).Vh[: self.weight.shape[2]]
            self.weight[cluster, :, : len(leading)] = leading.T

    def _membership(self, labels: Tensor) -> Tensor:
        return labels == torch.arange(self.n_clusters, device=labels.device)[:, None]

    def _members(self, codes: Tensor) -> Members:
        return Members(codes, self._membership(self.labels))
