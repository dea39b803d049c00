"""Random views of pictures, spectral patches and vectors, made as tensors on the device."""

import math

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

from subspectra.graphs.neighbours import nearest_neighbours
from subspectra.methods.deep.parts.inputs import Inputs

NEIGHBOUR_CHANCE = 0.5


class Augmenter:
    """Both kinds of view take sample numbers."""

    def __init__(self, inputs: Inputs, n_neighbours: int) -> None:
        self.values = inputs.values
        count = min(n_neighbours + 1, len(inputs))
        self.neighbours = None
        if count > 1:
            self.neighbours = inputs.trainer.tensor(
                nearest_neighbours(self.values.flatten(1), count)
            )

    def weak(self, batch: Tensor) -> Tensor:
        return self._view(self.values[batch], strong=False)

    def strong(self, batch: Tensor) -> Tensor:
        if self.neighbours is not None:
            which = torch.randint_like(batch, self.neighbours.shape[1])
            swapped = self._uniform(len(batch)) < NEIGHBOUR_CHANCE
            batch = torch.where(swapped, self.neighbours[batch, which], batch)
        return self._view(self.values[batch], strong=True)

    def _view(self, samples: Tensor, strong: bool) -> Tensor:
        raise NotImplementedError

    def _uniform(self, *shape: int, low: float = 0, high: float = 1) -> Tensor:
        return torch.empty(shape, device=self.values.device).uniform_(low, high)

    def _around_zero(self, reach: float, *shape: int) -> Tensor:
        return self._uniform(*shape, low=-reach, high=reach)

    def _runs(self, count: int, length: int, low: float, high: float) -> Tensor:
        """Count × length flags, set along one run whose share lies between low and high."""
        share = self._uniform(count, 1, low=low, high=high)
        start = self._uniform(count, 1) * (1 - share)
        places = (torch.arange(length, device=share.device) + 0.5) / length
        return (places > start) & (places < start + share)

    def _boxes(self, samples: Tensor, low: float, high: float) -> Tensor:
        """Flags a rectangle in half of the pictures."""
        count, _, height, width = samples.shape
        rows, cols = (self._runs(count, side, low, high) for side in (height, width))
        return (rows[:, :, None] & cols[:, None] & (self._uniform(count, 1, 1) < 0.5))[:, None]


class Pictures(Augmenter):
    """Only colour pictures are mirrored: grey ones may be digits."""

    SHIFT, TURN, ZOOM, SHEAR = 0.1, math.radians(15), 0.2, 0.3

    def _view(self, samples: Tensor, strong: bool) -> Tensor:
        count, in_colour = len(samples), samples.shape[1] == 3
        turn, zoom = self._around_zero(self.TURN, count), 1 + self._around_zero(self.ZOOM, count)
        shear = self._around_zero(self.SHEAR * strong, count)
        across = zoom * (1 + self._around_zero(self.ZOOM * strong, count))
        if in_colour:
            across = across * self._around_zero(1, count).sign()
        shifts = self._around_zero(2 * self.SHIFT, 2, count)
        terms = [across * turn.cos(), shear - turn.sin(), shifts[0]]
        terms += [turn.sin(), zoom * turn.cos(), shifts[1]]
        grid = affine_grid(torch.stack(terms, dim=1).view(-1, 2, 3), [*samples.shape], False)
        seen = grid_sample(samples, grid, padding_mode="border", align_corners=False)
        if not strong:
            return seen
        if in_colour:
            seen = seen * (1 + self._around_zero(0.3, count, 3, 1, 1))
            greyed = self._uniform(count, 1, 1, 1) < 0.2
            seen = torch.where(greyed, seen.mean(dim=1, keepdim=True), seen)
        mean = seen.mean(dim=(1, 2, 3), keepdim=True)
        seen = (mean + (seen - mean) * (1 + self._around_zero(0.4, count, 1, 1, 1))).clamp(0, 1)
        return torch.where(self._boxes(seen, 0.15, 0.4), mean, seen)


class Patches(Augmenter):
    """Gain, tilt and masking act on the bands, and reach the components through their map."""

    GAIN, TILT, NOISE = 0.1, 0.1, 0.05
    MAX_CHANGE = 0.25  # of a component's spread: whitening can make a band's change huge

    def __init__(self, inputs: Inputs, n_neighbours: int) -> None:
        super().__init__(inputs, n_neighbours)
        assert inputs.picture and inputs.picture.bands
        bands, tensor = inputs.picture.bands, inputs.trainer.tensor
        factor = float(inputs.scaling.factor.max()) or 1
        self.to_bands, self.mean = tensor(bands.to_bands), tensor(bands.mean) * factor
        self.to_components = tensor(bands.to_components)
        size = inputs.picture.height
        square = torch.arange(size**2, device=self.values.device).view(size, size)
        turns = [side.rot90(turn).flatten() for side in (square, square.T) for turn in range(4)]
        self.turns, self.off_centre = torch.stack(turns), square != size**2 // 2

    def _view(self, samples: Tensor, strong: bool) -> Tensor:
        count, n_channels, size, _ = samples.shape
        order = self.turns[torch.randint(8, (count,), device=samples.device)]
        pixels = samples.flatten(2).mT.gather(1, order[..., None].expand(-1, -1, n_channels))
        pixels[..., : len(self.to_bands)] += self._spectral_change(pixels, strong)
        pixels += torch.randn_like(pixels) * self._uniform(count, 1, 1, low=0.01, high=self.NOISE)
        seen = pixels.view(count, size, size, -1).movedim(-1, 1)
        if not strong:
            return seen
        centre = seen[:, :, size // 2, size // 2, None, None]
        return torch.where(self._boxes(seen, 0.3, 0.6) & self.off_centre, centre, seen)

    def _spectral_change(self, pixels: Tensor, strong: bool) -> Tensor:
        count, n_bands = len(pixels), len(self.mean)
        gain = self._around_zero(self.GAIN, count, 1).expand(-1, n_bands)
        varying = gain
        if strong:
            slope = torch.linspace(-1, 1, n_bands, device=pixels.device)
            gain = gain + self._around_zero(self.TILT, count, 1) * slope
            varying = gain.masked_fill(self._runs(count, n_bands, 0.1, 0.2), -1)  # to the mean
        linear = (varying[:, None] * self.to_bands) @ self.to_components
        change = pixels[..., : len(self.to_bands)] @ linear
        change += ((gain * self.mean) @ self.to_components)[:, None]
        size = change.square().mean(dim=(1, 2), keepdim=True).sqrt()
        return change * (self.MAX_CHANGE / size).clamp(max=1)


class Vectors(Augmenter):
    NOISE, REPLACED = 0.1, 0.2

    def _view(self, samples: Tensor, strong: bool) -> Tensor:
        if strong:
            others = self.values[
                torch.randint(len(self.values), samples.shape[:1], device=samples.device)
            ]
            samples = torch.where(self._uniform(*samples.shape) < self.REPLACED, others, samples)
        return samples + self.NOISE * torch.randn_like(samples)


def augmenter_for(inputs: Inputs, n_neighbours: int) -> Augmenter:
    kind = Vectors if not inputs.picture else Patches if inputs.picture.bands else Pictures
    return kind(inputs, n_neighbours)
