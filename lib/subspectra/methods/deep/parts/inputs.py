"""The samples as a network takes them, held on its device."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from subspectra.blocks import Step
from subspectra.features.picture import Picture
from subspectra.features.rescaling import Rescaling
from subspectra.methods.contract import Fitted, Problem
from subspectra.training.layers import Shape
from subspectra.training.loop import Trainer
from subspectra.training.network import Network, shaped
from subspectra.views.joined import split_views


@dataclass(frozen=True)
class Inputs:
    """Pictures span 0 to `brightest`. Patches and vectors are centred, with a mean variance of 1."""

    trainer: Trainer
    values: Tensor
    scaling: Rescaling
    picture: Picture | None

    @classmethod
    def of(cls, problem: Problem, trainer: Trainer, brightest: float = 1) -> "Inputs":
        if problem.pretrained:
            brightest = problem.pretrained.settings.get("brightest", brightest)
        samples, picture = problem.samples, problem.picture
        shape: Shape = (samples.shape[1],)
        if picture:
            n_pixels = picture.height * picture.width
            shape = samples.shape[1] // n_pixels, picture.height, picture.width
            views = split_views(np.arange(samples.shape[1]), problem.widths)
            columns = np.hstack([view.reshape(n_pixels, -1) for view in views]).ravel()
        if picture and not problem.on_grid:
            scaling = Rescaling.to_range(samples, brightest)
        elif picture:  # all of a patch's pixels alike, or turning it would change them
            pixels = Rescaling.to_variance(samples[:, columns].reshape(-1, shape[0]), 1, False)
            scaling = Rescaling(np.tile(pixels.origin, n_pixels), np.tile(pixels.factor, n_pixels))
            scaling = replace(scaling, columns=columns if len(views) > 1 else None)
        else:
            scaling = Rescaling.to_variance(samples, 1, by_range=not problem.on_grid)
        return cls(trainer, shaped(trainer.tensor(scaling.apply(samples)), shape), scaling, picture)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> Shape:
        return tuple(self.values.shape[1:])

    def placed(self, network: nn.Module) -> Any:
        return network.to(self.trainer.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def through(self, network: nn.Module) -> Tensor:
        return self.trainer.outputs(network, self.values)

    def metric(self, *networks: nn.Module) -> tuple[Step, ...]:
        """The steps that take any sample through these networks."""
        return self.scaling, self.network(*networks)

    def network(self, *networks: nn.Module) -> Network:
        return Network.of(self.shape, *networks)

    def classified(self, classifier: nn.Module, **details: Any) -> Fitted:
        """Each sample gets its likeliest cluster, which is the nearest one-hot vector."""
        probabilities = self.through(classifier).softmax(dim=1)
        return Fitted.around(
            np.eye(probabilities.shape[1], dtype=np.float32),
            self.metric(classifier, nn.Softmax(dim=1)),
            certainty=probabilities.amax(dim=1).cpu().numpy(),
            details=self.trainer.details | details,
        )
