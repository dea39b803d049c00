"""A trained network as a step. It is arrays alone, so that a saved model holds no code."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from subspectra.blocks import SampleStep
from subspectra.errors import SolverError
from subspectra.record import Record

if TYPE_CHECKING:
    from torch import Tensor, nn

SAMPLES_AT_ONCE = 1024


class Layer(Record):
    kind: Literal["dense", "convolution", "scale", "relu", "flatten", "softmax"]
    weight: np.ndarray | None = None
    bias: np.ndarray | None = None
    stride: int = 1


class Network(SampleStep):
    """Takes vectors, or pictures of `shape` (channels, height, width) with their channels last."""

    shape: tuple[int, ...]
    layers: tuple[Layer, ...]

    @classmethod
    def of(cls, shape: tuple[int, ...], *modules: "nn.Module") -> "Network":
        """Freeze sequential modules, as they compute in evaluation mode."""
        from torch import nn

        parts = (part for module in modules for part in module.modules())
        skipped = nn.Sequential | nn.Dropout
        return cls(shape, tuple(_frozen(part) for part in parts if not isinstance(part, skipped)))

    def apply(self, samples: np.ndarray) -> np.ndarray:
        import torch

        found = []
        for values in torch.tensor(samples, dtype=torch.float32).split(SAMPLES_AT_ONCE):
            values = shaped(values, self.shape)
            for layer in self.layers:
                values = _through(layer, values)
            found.append(values)
        return torch.cat(found).numpy()


class Vote(SampleStep):
    """The probabilities from several classifiers' summed logits."""

    networks: tuple[Network, ...]

    def apply(self, samples: np.ndarray) -> np.ndarray:
        from scipy.special import softmax

        return softmax(np.sum([network.apply(samples) for network in self.networks], 0), axis=1)


def shaped(samples: "Tensor", shape: tuple[int, ...]) -> "Tensor":
    """Rows as what a network takes. Pictures stay channels-last in memory, which is fastest."""
    return samples.view(-1, *shape[1:], shape[0]).movedim(-1, 1)


def _through(layer: Layer, values: "Tensor") -> "Tensor":
    import torch

    if layer.kind == "relu":
        return values.relu()
    if layer.kind == "flatten":
        return values.flatten(1)
    if layer.kind == "softmax":
        return values.softmax(dim=1)
    weight, bias = torch.from_numpy(layer.weight), torch.from_numpy(layer.bias)
    if layer.kind == "scale":
        return bias.addcmul(values, weight)
    if layer.kind == "dense":
        return torch.nn.functional.linear(values, weight, bias)
    return torch.conv2d(values, weight, bias, layer.stride, weight.shape[-1] // 2)


def _frozen(part: "nn.Module") -> Layer:
    from torch import nn

    held = {name: value.cpu().numpy().copy() for name, value in part.state_dict().items()}
    if not all(np.isfinite(values).all() for values in held.values()):
        raise SolverError("Training diverged: its weights are not finite. Lower its learning_rate.")
    if isinstance(part, nn.BatchNorm1d | nn.BatchNorm2d):
        factor = held["weight"] / np.sqrt(held["running_var"] + part.eps)
        shift = held["bias"] - held["running_mean"] * factor
        sides = (-1, 1, 1) if isinstance(part, nn.BatchNorm2d) else (-1,)
        return Layer("scale", factor.reshape(sides), shift.reshape(sides))
    if isinstance(part, nn.Conv2d):
        return Layer("convolution", held["weight"], held["bias"], part.stride[0])
    if isinstance(part, nn.Linear):
        return Layer("dense", held["weight"], held["bias"])
    plain = {nn.ReLU: Layer("relu"), nn.Flatten: Layer("flatten"), nn.Softmax: Layer("softmax")}
    return plain[type(part)]
