"""The input game: a generator of samples, against a critic whose real ones are reconstructions."""

from functools import partial
from math import prod

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus
from torch.nn.utils.parametrizations import spectral_norm

from subspectra.methods.deep.parts.heads import one_hot
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.settings import GanSettings
from subspectra.training.layers import dense, growing, halved, shrinking
from subspectra.training.loop import STEPS_PER_ROUND, Losses, adam, descend

NOISE_SIZE = 64
BATCH_SIZE = 64
CHANNELS, HIDDEN = (16, 32, 64), 128
RATE, BETAS = 1e-3, (0.5, 0.999)


class Critic(nn.Module):
    """The label joins a picture as one more channel, and a vector as more features."""

    def __init__(self, shape: tuple[int, ...], n_clusters: int) -> None:
        super().__init__()
        leaky = partial(nn.LeakyReLU, 0.2)
        if len(shape) == 3:
            shapes = halved((shape[0] + 1, *shape[1:]), CHANNELS[:2])
            self.label = dense([n_clusters, prod(shape[1:])])
            self.label.append(nn.Unflatten(1, (1, *shape[1:])))
            self.score = shrinking(shapes, [3, 3], activation=leaky)
            self.score.append(nn.Linear(prod(shapes[-1]), 1))
        else:
            self.label = nn.Sequential()
            self.score = dense([shape[0] + n_clusters, HIDDEN, HIDDEN, 1], activation=leaky)

    def forward(self, samples: Tensor, labels: Tensor) -> Tensor:
        return self.score(torch.cat([samples, self.label(labels)], dim=1))


class InputGan(nn.Module):
    def __init__(self, inputs: Inputs, n_clusters: int, settings: GanSettings) -> None:
        super().__init__()
        self.trainer, self.n_clusters, self.settings = inputs.trainer, n_clusters, settings
        self.shape, n_inputs = inputs.shape, NOISE_SIZE + n_clusters
        if len(self.shape) == 3:
            shapes = halved(self.shape, CHANNELS)
            layers = [nn.Linear(n_inputs, prod(shapes[-1])), nn.ReLU(), *growing(shapes, [3] * 3)]
        else:
            layers = [*dense([n_inputs, HIDDEN, HIDDEN, self.shape[0]])]
        self.generator = nn.Sequential(*layers, nn.Tanh())
        self.critic = Critic(self.shape, n_clusters)
        for layer in [part for part in self.modules() if hasattr(part, "weight")]:
            spectral_norm(layer)
        self.to(self.trainer.device)
        low, high = inputs.values.aminmax()
        self.middle, self.reach = (high + low) / 2, ((high - low) / 2).clamp(min=1e-12)
        self.optimizers = [adam(n.parameters(), RATE, betas=BETAS) for n in self.children()]

    def warm_up(self, rebuilt: Tensor, labels: Tensor) -> None:
        def one_round(number: int) -> list[Losses]:
            left = self.settings.warm_up - number * STEPS_PER_ROUND
            return [self.play(rebuilt, labels, min(left, STEPS_PER_ROUND))]

        if self.settings.generator == "gan":
            n_rounds = -(-self.settings.warm_up // STEPS_PER_ROUND)
            self.trainer.repeat("input game", n_rounds, one_round, self, *self.optimizers)

    def play(self, rebuilt: Tensor, labels: Tensor, count: int = 0) -> Losses:
        """`count` batches, or one pass over the samples. It returns the last batch's losses."""
        if self.settings.generator == "noise":
            return {}
        real, hot = (rebuilt.detach() - self.middle) / self.reach, one_hot(labels, self.n_clusters)
        of_generator, of_critic = self.optimizers
        for batch in self.trainer.batches(
            len(real), BATCH_SIZE, count or 1 + len(real) // BATCH_SIZE
        ):
            fake = self._generated(hot[batch])
            scores = self.critic(torch.cat([real[batch], fake.detach()]), hot[batch.repeat(2)])
            of_real, of_fake = scores.chunk(2)
            losses = descend(of_critic, {"critic": (softplus(-of_real) + softplus(of_fake)).mean()})
            fooling = {"generator": softplus(-self.critic(fake, hot[batch])).mean()}
            descend(of_generator, fooling)
        return {**losses, **fooling}

    @torch.no_grad()
    def samples(self, labels: Tensor) -> Tensor:
        """One for each label, on the scale of the inputs."""
        if self.settings.generator == "noise":
            made = 2 * torch.rand(len(labels), *self.shape, device=labels.device) - 1
        else:
            made = self._generated(one_hot(labels, self.n_clusters))
        return made * self.reach + self.middle

    def _generated(self, hot: Tensor) -> Tensor:
        noise = torch.randn(len(hot), NOISE_SIZE, device=hot.device)
        return self.generator(torch.hstack([noise, hot]))
