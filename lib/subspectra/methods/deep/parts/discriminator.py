"""The subspace discriminator: a basis for each cluster, which scores codes by their residual."""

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

Weights = Callable[[Tensor], Tensor]  # fills a tensor with the weights of mixtures


def uniform(like: Tensor) -> Tensor:
    return 1 - torch.rand_like(like)


def gaussian(like: Tensor) -> Tensor:
    return nn.init.trunc_normal_(torch.empty_like(like), a=0, b=1)


def residuals(codes: Tensor, bases: Tensor) -> Tensor:
    """Clusters × codes, from clusters × codes × d and clusters × d × r."""
    return (codes - codes @ bases @ bases.mT).square().sum(dim=2)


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
        for _ in range(STEPS):
            real, fake, shares = self._real_and_fake(codes.detach(), self.bases)
            loss = ((real + (MARGIN - fake).relu()) * shares).sum() + self._overlap()
            descend(self.optimizer, {"discriminator": loss})
        return loss.detach()

    def mixture_residual(self, codes: Tensor) -> Tensor:
        """L_adv: small if mixtures of a cluster's codes stay in its subspace."""
        _, fake, shares = self._real_and_fake(codes, self.bases.detach())
        return (fake * shares).sum()

    def learn_reversed(self, codes: Tensor, synthetic: Tensor) -> Tensor:
        """Fit each synthetic code by its nearest basis, and not the data's codes."""
        bases = self.bases
        fitted = self.all_residuals(synthetic.detach(), bases).amin(dim=0).mean()
        repelled = (MARGIN - self._own_residuals(codes.detach(), bases)).relu().mean()
        return descend(self.optimizer, {"loss": fitted + repelled + self._overlap()})["loss"]

    def own_residual(self, codes: Tensor) -> Tensor:
        return self._own_residuals(codes, self.bases.detach()).mean()

    def all_residuals(self, codes: Tensor, bases: Tensor) -> Tensor:
        """Bases × codes, without a copy of the codes for each basis."""
        along = torch.einsum("nd,kdr->knr", normalize(codes, dim=1), bases)
        return 1 - (along * (2 * along - along @ (bases.mT @ bases))).sum(dim=2)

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

    def _by_cluster(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        """Clusters × places × d in random order, and flags on the places that hold a member."""
        members = self._membership(self.labels)
        count = min(int(members.sum(dim=1).max()), MAX_MEMBERS * len(codes) // self.n_clusters)
        places = (members + torch.rand(members.shape, device=codes.device) / 2).topk(count).indices
        return normalize(codes, dim=1)[places], members.gather(1, places)

    def _own_residuals(self, codes: Tensor, bases: Tensor) -> Tensor:
        grouped, held = self._by_cluster(codes)
        return residuals(grouped, bases)[held]

    def _real_and_fake(self, codes: Tensor, bases: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Residuals of members and of mixtures, and the weights of a mean over the best members."""
        grouped, held = self._by_cluster(codes)
        real = residuals(grouped, bases)
        ranks = real.detach().masked_fill(~held, torch.inf).argsort(dim=1).argsort(dim=1)
        best = (ranks < REAL_SHARE * held.sum(dim=1, keepdim=True)).float()
        mixing = self.weights(real.new_empty(*real.shape, real.shape[1])) * held[:, None]
        fake = residuals(normalize(mixing, p=1, dim=2) @ grouped, bases)
        return real, fake, normalize(best, p=1, dim=1) / self.n_clusters

    def _overlap(self) -> Tensor:
        """Ω, whose two terms have one weight, and so are one distance from the identity."""
        columns = self.bases.mT.flatten(0, 1)
        identity = torch.eye(len(columns), device=columns.device)
        return OVERLAP_WEIGHT * (columns @ columns.T - identity).square().sum() / self.n_clusters
