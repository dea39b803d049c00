"""Stacks of layers. Shapes are (features,) or (channels, height, width)."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

Shape = tuple[int, ...]


class Dropout(nn.Dropout):
    """PyTorch's own draws its mask one entry at a time on a CPU, which outlasts the layers."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and values.is_cpu):
            return super().forward(values)
        words = torch.empty(-(-values.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.int16)[: values.numel()].view(values.shape)
        kept = draws >= round(self.p * 2**16) - 2**15
        return values * kept.to(values.dtype).div_(1 - self.p)


def dense(
    sizes: Sequence[int],
    normalise: bool = False,
    dropout: float = 0,
    activation: Callable[[], nn.Module] = nn.ReLU,
) -> nn.Sequential:
    """From the first size to the last. Nothing follows the last linear layer."""
    layers: list[nn.Module] = []
    for before, after in pairwise(sizes):
        if layers:
            layers += [nn.BatchNorm1d(before)] if normalise else []
            layers += [activation(), Dropout(dropout)] if dropout else [activation()]
        layers.append(nn.Linear(before, after))
    return nn.Sequential(*layers)


def halved(shape: Shape, channels: Sequence[int]) -> list[Shape]:
    """The shapes before and after each convolution of stride 2."""
    shapes = [shape]
    for count in channels:
        shapes.append((count, *(-(-side // 2) for side in shapes[-1][1:])))
    return shapes


def shrinking(
    shapes: Sequence[Shape],
    kernels: Sequence[int],
    normalise: bool = False,
    activation: Callable[[], nn.Module] = nn.ReLU,
) -> nn.Sequential:
    """Convolutions through these shapes, each with its activation, and then a vector."""
    layers: list[nn.Module] = []
    for (before, after), kernel in zip(pairwise(shapes), kernels, strict=True):
        stride = 1 if before[1:] == after[1:] else 2
        layers.append(nn.Conv2d(before[0], after[0], kernel, stride, kernel // 2))
        layers += [nn.BatchNorm2d(after[0]), activation()] if normalise else [activation()]
    return nn.Sequential(*layers, nn.Flatten())


def growing(shapes: Sequence[Shape], kernels: Sequence[int]) -> nn.Sequential:
    """The mirror image of `shrinking`. Nothing follows its last convolution."""
    layers: list[nn.Module] = [nn.Unflatten(1, shapes[-1])]
    for (before, after), kernel in zip(pairwise(shapes[::-1]), kernels[::-1], strict=True):
        spare = 1 - after[1] % 2, 1 - after[2] % 2
        layers += [
            nn.ConvTranspose2d(before[0], after[0], kernel, 2, kernel // 2, spare),
            nn.ReLU(),
        ]
    return nn.Sequential(*layers[:-1])
