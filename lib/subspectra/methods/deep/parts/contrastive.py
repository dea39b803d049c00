"""The encoder of the methods that augment, the contrastive loss, and the embedding of both."""

from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from subspectra.features.scaling import UnitLength
from subspectra.methods.contract import Fitted, Problem
from subspectra.methods.deep.parts.augmentations import augmenter_for
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.parts.weights import kept, restore
from subspectra.methods.deep.pretrained import Pretrained
from subspectra.methods.deep.settings import EmbedSettings
from subspectra.partition.kmeans import kmeans
from subspectra.training.layers import Shape, dense, halved, shrinking
from subspectra.training.loop import Losses, adam, training

WIDTH = 256  # of the encoder's output
N_FEATURES = 128  # that samples are contrasted in
FIRST_CHANNELS, MAX_CHANNELS = 32, 128
FULL_SIZE, LAST_SIZE = 16, 4  # up to the first, a picture's first convolution keeps its size
INSTANCE_TEMPERATURE = 0.5


def new_encoder(shape: Shape) -> nn.Sequential:
    if len(shape) == 1:
        body = dense([shape[0], WIDTH, WIDTH], normalise=True)
    else:
        shapes = halved(shape, [FIRST_CHANNELS])
        if max(shape[1:]) <= FULL_SIZE:
            shapes[1] = (FIRST_CHANNELS, *shape[1:])
        while max(shapes[-1][1:]) > LAST_SIZE:
            shapes += halved(shapes[-1], [min(2 * shapes[-1][0], MAX_CHANNELS)])[1:]
        body = shrinking(shapes, [3] * (len(shapes) - 1), normalise=True)
        body.append(nn.Linear(prod(shapes[-1]), WIDTH))
    return body.extend([nn.BatchNorm1d(WIDTH), nn.ReLU()])


def new_head(n_outputs: int) -> nn.Sequential:
    return dense([WIDTH, WIDTH, n_outputs])


def contrastive_loss(pairs: Tensor, temperature: float) -> Tensor:
    """The second half of the rows are the partners of the first."""
    directions = normalize(pairs, dim=1)
    itself = torch.eye(len(pairs), dtype=torch.bool, device=pairs.device)
    similarities = (directions @ directions.T / temperature).masked_fill(itself, -torch.inf)
    to_partner = (directions * directions.roll(len(pairs) // 2, 0)).sum(dim=1) / temperature
    return (similarities.logsumexp(dim=1) - to_partner).mean()


class Embedding(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.encoder, self.projection = new_encoder(shape), new_head(N_FEATURES)

    @classmethod
    def restored(cls, problem: Problem, inputs: Inputs) -> "Embedding":
        assert problem.pretrained, "the chain has the embed stage"
        network = cls(inputs.shape)
        restore(network, problem.pretrained, inputs.trainer)
        return inputs.placed(network)

    def forward(self, samples: Tensor) -> Tensor:
        return self.projection(self.encoder(samples))

    def kmeans(self, inputs: Inputs, n_clusters: int) -> tuple[Tensor, np.ndarray]:
        """The labels and centres of the features' directions."""
        directions = normalize(inputs.through(self), dim=1).cpu().numpy()
        labels, centres = kmeans(directions, n_clusters, inputs.trainer.rng)
        return inputs.trainer.tensor(labels), centres

    def clustered(self, inputs: Inputs, n_clusters: int) -> Fitted:
        centres = self.kmeans(inputs, n_clusters)[1]
        metric = (*inputs.metric(self.encoder, self.projection), UnitLength())
        return Fitted.around(centres, metric, details=inputs.trainer.details)


def embed(problem: Problem, **given: Any) -> Pretrained:
    settings = EmbedSettings(**given)
    with training(problem.rng, problem.device, settings.mixed_precision) as trainer:
        inputs = Inputs.of(problem, trainer)
        views = augmenter_for(inputs, settings.neighbours)
        network = inputs.placed(Embedding(inputs.shape))

        def losses(batch: Tensor) -> Losses:
            features = trainer.forward(network, views.strong(batch.repeat(2)))
            return {"instances": contrastive_loss(features, INSTANCE_TEMPERATURE)}

        optimizer = adam(network.parameters(), settings.learning_rate)
        size, steps = settings.batch_size, settings.steps
        trainer.minimise("embedding", losses, network, optimizer, len(inputs), size, steps, True)
    return kept(network, settings, trainer)
