"""Damage that is done on purpose, to measure how well a method bears it."""

from dataclasses import replace

import numpy as np

from subspectra.dataset import Dataset


def run(ingest: Dataset, missing: float, unaligned: float, seed: int) -> Dataset:
    """The two faults strike independently. A greater share hits the same samples, and more."""
    data, notes = ingest, []
    losing, shuffling = np.random.default_rng(seed).spawn(2)
    if missing:
        data = _with_holes(data, missing, losing)
        notes.append(f"As simulated, {missing:.0%} of the samples lost one view.")
    if unaligned:
        data = _shuffled(data, unaligned, shuffling)
        notes.append(f"As simulated, the views of {unaligned:.0%} of the samples were unpaired.")
    return replace(data, notes=(*data.notes, *notes))


def _struck(data: Dataset, share: float, rng: np.random.Generator) -> np.ndarray:
    order = rng.permutation(np.flatnonzero(data.mask))
    return order[: round(share * len(order))]


def _with_holes(data: Dataset, share: float, rng: np.random.Generator) -> Dataset:
    present = data.present
    lost = (rng.random(present.shape, np.float32) + present).argmax(axis=1)
    struck = _struck(data, share, rng)
    struck = struck[present[struck].sum(axis=1) > 1]
    present[struck, lost[struck]] = False
    return replace(data, presence=dict(zip(data.views, present.T.copy(), strict=True)))


def _shuffled(data: Dataset, share: float, rng: np.random.Generator) -> Dataset:
    paired = np.ones(data.n_samples, bool) if data.paired is None else data.paired.copy()
    paired[_struck(data, share, rng)] = False
    data, rows = replace(data, paired=paired), {}
    for name, loose in data.loose.items():
        if loose.any():
            rows[name] = np.arange(data.n_samples)
            rows[name][loose] = rng.permutation(rows[name][loose])
    return replace(data.reordered(rows), true_rows=rows)
