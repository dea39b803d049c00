"""Training SURE's encoders.

The paper passes every sample through the networks once for each of its 31 pairs. Here a batch is
encoded once, and all its pairs are read from the distances between the codes.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from subspectra.blocks import Step
from subspectra.features.rescaling import Rescaling
from subspectra.methods.sure import SureSettings
from subspectra.training.layers import dense
from subspectra.training.loop import Losses, Memo, Trainer, adam, descend, training
from subspectra.training.network import Network

DROPOUT = 0.2
INPUT_VARIANCE = 0.1  # about that of the paper's data, for which it weighed the losses
MIN_BATCHES, MAX_BATCHES = 8, 40  # in an epoch, so that any data gets enough steps, and no more


def learn_encoders(
    views: Sequence[np.ndarray],
    present: np.ndarray,
    seed: int,
    device: str,
    **given: Any,
) -> tuple[list[tuple[Step, ...]], dict[str, Any]]:
    """The steps from each view to its code. Rows are paired; `present` is samples × views."""
    settings, rng = SureSettings(**given), np.random.default_rng(seed)
    scalings, inputs = [], []
    for view, has in zip(views, present.T, strict=True):
        scalings.append(Rescaling.to_variance(view[has], INPUT_VARIANCE, settings.by_range))
        # Another sample stands in for an absent one, which keeps the batch statistics right.
        rows = np.where(has, np.arange(len(has)), rng.choice(np.flatnonzero(has), len(has)))
        inputs.append(scalings[-1].apply(view[rows]))
    with training(rng, device, settings.mixed_precision) as trainer:
        model = Sure([view.shape[1] for view in views], settings).to(trainer.device)
        margin = _train(trainer, model, [*map(trainer.tensor, inputs)], trainer.tensor(present))
    networks = [Network.of((x.shape[1],), f) for x, f in zip(views, model.encoders, strict=True)]
    return [*zip(scalings, networks, strict=True)], trainer.details | {"margin": margin}


class Sure(nn.Module):
    def __init__(self, widths: Sequence[int], settings: SureSettings) -> None:
        super().__init__()
        self.settings = settings
        hidden, code = [settings.hidden_size] * 3, settings.code_size
        self.encoders = nn.ModuleList(
            dense([width, *hidden, code], True, DROPOUT).extend([nn.BatchNorm1d(code), nn.ReLU()])
            for width in widths
        )
        self.decoders = nn.ModuleList(
            dense([code * len(widths), *hidden, width], dropout=DROPOUT) for width in widths
        )

    def encode(self, trainer: Trainer, views: Sequence[Tensor]) -> list[Tensor]:
        return [trainer.forward(f, x) for f, x in zip(self.encoders, views, strict=True)]

    def reconstruction(
        self, trainer: Trainer, views: Sequence[Tensor], codes: Sequence[Tensor]
    ) -> Tensor:
        """Each decoder reads all codes, which belong to one sample as often as a pair is true."""
        n_true = round(len(codes[0]) / (1 + self.settings.negatives))

        def mismatched(values: Tensor, view: int) -> Tensor:
            return torch.cat([values[:n_true], values[n_true:].roll(view, 0)])

        joined = torch.hstack([mismatched(code, view) for view, code in enumerate(codes)])
        errors = [
            nn.functional.mse_loss(trainer.forward(decoder, joined), mismatched(values, view))
            for view, (decoder, values) in enumerate(zip(self.decoders, views, strict=True))
        ]
        return 2 * self.settings.reconstruction_weight * torch.stack(errors).mean()


def negative_loss(distances: Tensor, margin: float, robust: bool) -> Tensor:
    """The robust form lets near negatives attract: they are likely of one class."""
    plain = (margin - distances).relu().square()
    return plain * distances / margin if robust else plain


class Pairs:
    """A batch's distances between the codes of every two views."""

    def __init__(self, codes: Sequence[Tensor], present: Tensor) -> None:
        twos = list(combinations(range(len(codes)), 2))
        first, second = (torch.stack([codes[two[end]] for two in twos]) for end in (0, 1))
        lengths = first.square().sum(2)[:, :, None] + second.square().sum(2)[:, None]
        self.distances = lengths.baddbmm(first, second.mT, alpha=-2).clamp(min=1e-12).sqrt()
        known = torch.stack([present[:, u, None] & present[:, v] for u, v in twos])
        same = torch.eye(len(present), dtype=torch.bool, device=present.device)
        self._true, self._negative = known & same, known & ~same

    def true_mean(self, values: Tensor) -> Tensor:
        return (values * self._true).sum() / self._true.sum().clamp(min=1)

    def negative_mean(self, values: Tensor) -> Tensor:
        return (values * self._negative).sum() / self._negative.sum().clamp(min=1)

    @property
    def mean_distances(self) -> Tensor:
        distances = self.distances.detach()
        return torch.stack([self.true_mean(distances), self.negative_mean(distances)])

    def contrast(self, margin: float, robust: bool, negatives: float) -> Tensor:
        apart = self.negative_mean(negative_loss(self.distances, margin, robust))
        return (self.true_mean(self.distances.square()) + negatives * apart) / (1 + negatives) / 2


def _train(trainer: Trainer, model: Sure, views: list[Tensor], present: Tensor) -> int:
    settings, n_samples = model.settings, len(present)
    n_batches = min(max(round(n_samples / settings.batch_size), MIN_BATCHES), MAX_BATCHES)

    def encoded_batches() -> Iterator[tuple[list[Tensor], list[Tensor], Pairs]]:
        for batch in trainer.batches(n_samples, settings.batch_size, n_batches):
            batch = batch.repeat(2) if len(batch) == 1 else batch  # for the batch statistics
            inputs = [view[batch] for view in views]
            codes = model.encode(trainer, inputs)
            yield inputs, codes, Pairs(codes, present[batch])

    with torch.no_grad():
        untrained = torch.stack([pairs.mean_distances for *_, pairs in encoded_batches()])
    margin = max(1, round(untrained.mean(dim=0).sum().item()))
    optimizer, stage = adam(model.parameters(), settings.learning_rate), Memo(robust=False)

    def epoch(_: int) -> Iterator[Losses]:
        apart = []
        for inputs, codes, pairs in encoded_batches():
            losses = {
                "contrast": pairs.contrast(margin, stage.robust, settings.negatives),
                "reconstruction": model.reconstruction(trainer, inputs, codes),
            }
            true, negative = pairs.mean_distances
            apart.append(negative)
            descend(optimizer, losses)
            yield losses | {"true distance": true, "negative distance": negative}
        stage.robust |= settings.robust and torch.stack(apart).mean().item() >= margin

    trainer.repeat("sure", settings.epochs, epoch, model, optimizer, stage)
    return margin
