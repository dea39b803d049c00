"""The training loop: device, seeding, precision, progress, loss history and checkpoints."""

import logging
import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from subspectra import checkpoints
from subspectra.errors import SolverError
from subspectra.files import replacing
from subspectra.tensors import resolve_device
from subspectra.training.network import SAMPLES_AT_ONCE

log = logging.getLogger(__name__)

Losses: TypeAlias = Mapping[str, Tensor]
CHECKPOINT_SECONDS = 20.0
PROGRESS_SECONDS = 10.0
STEPS_PER_ROUND = 50


class Memo(SimpleNamespace):
    """Tensors and numbers that change during a phase, so that a checkpoint keeps them too."""

    def state_dict(self) -> dict[str, Any]:
        return vars(self)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        for name, value in state.items():
            old = getattr(self, name)
            setattr(self, name, value.to(old.device) if isinstance(old, Tensor) else value)


@contextmanager
def training(
    rng: np.random.Generator, device: str, mixed_precision: bool = False
) -> Iterator["Trainer"]:
    """Within this, PyTorch is seeded by `rng` and deterministic. The caller's state returns."""
    place = resolve_device(device)
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # or cuBLAS may vary
    was_strict = torch.are_deterministic_algorithms_enabled()
    was_lenient = torch.is_deterministic_algorithms_warn_only_enabled()
    filled = torch.utils.deterministic.fill_uninitialized_memory  # type: ignore[attr-defined]
    with torch.random.fork_rng([place] if place.type == "cuda" else []), torch.enable_grad():
        torch.manual_seed(int(rng.integers(2**63)))
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        try:
            yield Trainer(place, rng, mixed_precision and _bfloat16_pays(place))
        finally:
            torch.use_deterministic_algorithms(was_strict, warn_only=was_lenient)
            torch.utils.deterministic.fill_uninitialized_memory = filled  # type: ignore[attr-defined]


def _bfloat16_pays(device: torch.device) -> bool:
    """Other CPUs emulate it, and on a GPU networks this small only wait for the extra casts."""
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


class Trainer:
    def __init__(self, device: torch.device, rng: np.random.Generator, bfloat16: bool) -> None:
        self.device, self.rng, self.bfloat16 = device, rng, bfloat16
        self.history: dict[str, dict[str, list[float]]] = {}
        self._saved_at = self._shown_at = time.monotonic()

    @property
    def details(self) -> dict[str, Any]:
        precision = "bfloat16" if self.bfloat16 else "float32"
        return {"history": self.history, "device": self.device.type, "precision": precision}

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self.device)

    def forward(self, network: nn.Module, inputs: Tensor) -> Tensor:
        """Weights and losses stay in float32, whatever the layers compute in."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            return network(inputs).float()

    @torch.no_grad()
    def outputs(self, network: nn.Module, inputs: Tensor) -> Tensor:
        """In evaluation mode, for any number of samples."""
        was_training = network.training
        network.eval()
        found = torch.cat([self.forward(network, part) for part in inputs.split(SAMPLES_AT_ONCE)])
        network.train(was_training)
        return found

    def batches(self, n_samples: int, size: int, count: int) -> Tensor:
        """A row of sample numbers for each batch, from shuffled passes over the samples."""
        size = min(size, n_samples)
        per_pass = n_samples // size
        passes = [
            torch.randperm(n_samples, device=self.device)[: per_pass * size]
            for _ in range(math.ceil(count / per_pass))
        ]
        return torch.cat(passes).view(-1, size)[:count]

    def minimise(
        self,
        phase: str,
        losses: Callable[[Tensor], Losses],
        network: nn.Module,
        optimizer: Optimizer,
        n_samples: int,
        batch_size: int,
        steps: int,
        anneal: bool = False,
    ) -> None:
        """Take steps on the sum of `losses(batch)`, where a batch is sample numbers."""

        def one_round(number: int) -> Iterator[Losses]:
            done = number * STEPS_PER_ROUND
            if anneal:
                cool(optimizer, done / steps)
            for batch in self.batches(n_samples, batch_size, min(STEPS_PER_ROUND, steps - done)):
                yield descend(optimizer, losses(batch))

        self.repeat(phase, math.ceil(steps / STEPS_PER_ROUND), one_round, network, optimizer)

    def repeat(
        self,
        phase: str,
        n_rounds: int,
        one_round: Callable[[int], Iterable[Losses]],
        *state: Any,
    ) -> None:
        """Run rounds, and record the mean of what each yields. One that yields nothing is the last.

        `state` is all the modules, optimisers and memos that the rounds change.
        """
        path = checkpoints.next_path()
        first, curves = self._restored(path, state) if path and path.exists() else (0, {})
        for number in range(first, n_rounds):
            if not (means := _means(one_round(number))):
                break
            for name, mean in means.items():
                if not math.isfinite(mean):
                    raise SolverError(
                        f"Training diverged: in round {number + 1} of {phase}, the {name} loss "
                        f"is {mean}. Lower its learning_rate."
                    )
                curves.setdefault(name, []).append(float(f"{mean:.5g}"))
            if time.monotonic() - self._shown_at >= PROGRESS_SECONDS:
                log.info(f"{phase}, round {number + 1} of {n_rounds}")
                self._shown_at = time.monotonic()
            if path and time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
                self._save(path, state, number + 1, curves)
        if curves:
            self.history[phase] = curves

    def _save(self, path: Path, state: Iterable[Any], n_done: int, curves: Mapping) -> None:
        saved = {
            "n_done": n_done,
            "curves": curves,
            "kind": [self.device.type, self.bfloat16],
            "state": [part.state_dict() for part in state],
            "numpy": self.rng.bit_generator.state,
            "cpu": torch.get_rng_state(),
            "cuda": torch.cuda.get_rng_state() if self.device.type == "cuda" else None,
        }
        with replacing(path) as partial:
            torch.save(saved, partial)
        self._saved_at = time.monotonic()

    def _restored(self, path: Path, state: Iterable[Any]) -> tuple[int, dict[str, list[float]]]:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        if saved["kind"] != [self.device.type, self.bfloat16]:  # a retry on another kind of node
            return 0, {}
        for part, values in zip(state, saved["state"], strict=True):
            part.load_state_dict(values)
        self.rng.bit_generator.state = saved["numpy"]
        torch.set_rng_state(saved["cpu"])
        if saved["cuda"] is not None:
            torch.cuda.set_rng_state(saved["cuda"])
        log.info(f"resuming after round {saved['n_done']}")
        return saved["n_done"], saved["curves"]


def _means(steps: Iterable[Losses]) -> dict[str, float]:
    """Values leave the device once a round, so that a GPU is never waited for in between."""
    values = defaultdict(list)
    for step in steps:
        for name, value in step.items():
            values[name].append(value.detach())
    return {name: torch.stack(each).float().mean().item() for name, each in values.items()}


def adam(parameters: Iterable[Any], rate: float, **settings: Any) -> Optimizer:
    return torch.optim.Adam(parameters, rate, fused=True, **settings)


def sgd(parameters: Iterable[Any], rate: float, **settings: Any) -> Optimizer:
    return torch.optim.SGD(parameters, rate, momentum=0.9, **settings)


def descend(optimizer: Optimizer, losses: Losses) -> Losses:
    """One step on the sum of the losses."""
    optimizer.zero_grad()
    torch.stack(list(losses.values())).sum().backward()
    optimizer.step()
    return losses


def cool(optimizer: Optimizer, progress: float) -> None:
    """Lower the learning rate along half a cosine, as progress goes from 0 to 1."""
    for group in optimizer.param_groups:
        group["lr"] = optimizer.defaults["lr"] * (1 + math.cos(math.pi * progress)) / 2
