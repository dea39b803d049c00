"""The self-expression layer between an encoder and its decoder, and labels from it."""

from dataclasses import dataclass

import torch
from scipy import sparse
from torch import Tensor, nn

from subspectra.errors import SolverError
from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.autoencoder import Autoencoder
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.settings import DscSettings, ExtraLossSettings
from subspectra.partition.coefficients import cosine_affinity, refined_directions
from subspectra.partition.spectral import spectral_clustering
from subspectra.training.loop import Losses, Trainer, adam, descend

FIRST_COEFFICIENT = 1e-8


def relative_weight(rows: Tensor, weight: float) -> float:
    """A weight for squared errors in these rows that does not depend on their scale."""
    return weight / (rows.square().sum().item() / len(rows) or 1)


def ridge_coefficients(codes: Tensor, weight: float, zero_diagonal: bool) -> Tensor:
    """The C that minimises w‖Z - CZ‖² + ‖C‖². Row i rebuilds sample i."""
    identity = torch.eye(len(codes), dtype=torch.float64, device=codes.device)
    inverse = torch.linalg.inv(weight * codes.double() @ codes.double().T + identity)
    return (
        identity - (inverse / inverse.diagonal()[:, None] if zero_diagonal else inverse)
    ).float()


def check_alive(codes: Tensor) -> None:
    if len(codes) > 1 and (codes == codes[0]).all():
        raise SolverError(
            "Training collapsed: every sample has the same code. Lower the learning_rate, and "
            "check that the samples differ."
        )


@dataclass(frozen=True)
class Pass:
    codes: Tensor
    rebuilt: Tensor
    losses: Losses

    def recorded(self, added: Losses) -> Losses:
        """With the codes' length, whose shrinking is the loss's way to cheat."""
        return {**self.losses, **added, "code length": self.codes.detach().norm(dim=1).mean()}


class SubspaceNet(nn.Module):
    def __init__(self, problem: Problem, trainer: Trainer, settings: DscSettings) -> None:
        super().__init__()
        self.n_clusters, self.trainer, self.settings = problem.n_clusters, trainer, settings
        self.inputs = Inputs.of(problem, trainer)
        autoencoder = Autoencoder.restored(problem, self.inputs)
        self.encoder, self.decoder = autoencoder.encoder, autoencoder.decoder
        codes = self.inputs.through(self.encoder)
        check_alive(codes)
        relative = settings.relative_weight
        self.a = settings.reconstruction_weight or relative_weight(self.inputs.values, relative)
        self.w = settings.expression_weight or relative_weight(codes, relative)
        if settings.start == "ridge":
            first = ridge_coefficients(codes, self.w, settings.zero_diagonal)
        else:
            first = codes.new_full((len(codes),) * 2, FIRST_COEFFICIENT)
        self.weight = nn.Parameter(first.contiguous())
        self.optimizer = adam(self.parameters(), settings.learning_rate)

    @property
    def coefficients(self) -> Tensor:
        if self.settings.zero_diagonal:
            return self.weight - self.weight.diagonal().diag()
        return self.weight

    def forward(self) -> Pass:
        samples, coefficients = self.inputs.values, self.coefficients
        codes = self.trainer.forward(self.encoder, samples)
        expressed = coefficients @ codes
        rebuilt = self.trainer.forward(self.decoder, expressed)
        losses = {
            "reconstruction": self.a * (samples - rebuilt).square().sum(),
            "self-expression": self.w * (codes - expressed).square().sum(),
            "coefficients": coefficients.square().sum(),
        }
        return Pass(codes, rebuilt, losses)

    def train_jointly(self) -> "SubspaceNet":
        def step(_: int) -> list[Losses]:
            found = self.forward()
            descend(self.optimizer, found.losses)
            return [found.recorded({})]

        self.trainer.repeat("self-expression", self.settings.steps, step, self, self.optimizer)
        return self

    def descend_with(
        self, found: Pass, added: Losses, settings: ExtraLossSettings
    ) -> Losses:
        """One step on DSC-Net's loss and added ones, weighed so that the encoder feels them."""
        encoder = list(self.encoder.parameters())
        extra = torch.stack([found.codes.new_zeros(()), *added.values()]).sum()
        pulls = []
        if encoder and extra.requires_grad:
            pulls = list(torch.autograd.grad(extra, encoder, retain_graph=True))
        # A new optimiser's first steps would move every coefficient by the whole rate.
        self.optimizer.param_groups[0]["lr"] = settings.round_rate
        self.optimizer.zero_grad()
        torch.stack(list(found.losses.values())).sum().backward()
        if pulls:
            own = [values.grad for values in encoder if values.grad is not None]
            weight: Tensor | float | None = settings.fixed_weight
            if weight is None:
                weight = settings.gradient_share * _length(own) / _length(pulls).clamp(min=1e-30)
            for gradient, pull in zip(own, pulls, strict=True):
                gradient += weight * pull
        self.optimizer.step()
        return found.recorded(added)

    def labels(self) -> Tensor:
        """From 0, and -1 for a sample that the affinity leaves out."""
        found = spectral_clustering(self._affinity(), self.n_clusters, self.trainer.rng)[0]
        return self.trainer.tensor(found)

    def fitted(self, **details: object) -> Fitted:
        check_alive(self.inputs.through(self.encoder))
        metric = self.inputs.metric(self.encoder)
        return Fitted(self._affinity(), metric=metric, details=self.trainer.details | details)

    def _affinity(self) -> sparse.csr_array:
        coefficients, settings = self.coefficients.detach(), self.settings
        if settings.labelling == "plain":
            return sparse.csr_array(((coefficients.abs() + coefficients.abs().T) / 2).cpu().numpy())
        # The paper's program thins each column: the uses that a sample is put to.
        uses = coefficients.T.clone(memory_format=torch.contiguous_format)
        rank, rng = settings.dimension * self.n_clusters + 1, self.trainer.rng
        directions = refined_directions(uses, settings.keep, rank, rng, settings.unit_diagonal)
        return cosine_affinity(directions, settings.power)


def _length(tensors: list[Tensor]) -> Tensor:
    return torch.stack([tensor.norm() for tensor in tensors]).norm()
