"""Choosing bands, and matching another scene's bands to them."""

from collections.abc import Mapping

import numpy as np

from subspectra.blocks import Block, Step
from subspectra.cleaning.coverage import columns_of
from subspectra.dataset import View
from subspectra.errors import InputError
from subspectra.features.projection import Projection
from subspectra.record import Record

SAME_WAVELENGTH_NM = 0.01
MAX_SHIFT_IN_BAND_STEPS = 1.1


class BandSet(Record):
    """The columns of a view that are in use."""

    positions: np.ndarray  # in the file
    wavelengths_nm: np.ndarray | None
    dropped: dict[str, tuple[int, ...]]  # reason → positions

    @classmethod
    def of(cls, view: View) -> "BandSet":
        return cls(view.positions, view.wavelengths_nm, view.dropped)

    @property
    def n_stored(self) -> int:
        return len(self.positions) + sum(map(len, self.dropped.values()))

    def without(self, reasons: Mapping[str, np.ndarray]) -> "BandSet":
        """`reasons` gives the places in this set to drop, and why."""
        kept, dropped = np.ones(len(self.positions), bool), dict(self.dropped)
        for reason, places in reasons.items():
            if len(places):
                kept[places] = False
                dropped[reason] = (*dropped.get(reason, ()), *self.positions[places].tolist())
        wavelengths = None if self.wavelengths_nm is None else self.wavelengths_nm[kept]
        return BandSet(self.positions[kept], wavelengths, dropped)


class Selection(Step):
    """Keeps some columns, in physical units. Invalid samples become zero, so they stay finite."""

    columns: np.ndarray  # ascending
    scale: np.ndarray | None
    offset: np.ndarray | None

    @classmethod
    def fit(cls, view: View, positions: np.ndarray) -> "Selection":
        columns = np.flatnonzero(np.isin(view.positions, positions))
        scale, offset = (
            None if factors is None else factors[columns].astype(np.float32)
            for factors in (view.scale, view.offset)
        )
        return cls(columns, scale, offset)

    def n_outputs(self, n_inputs: int) -> int:
        return len(self.columns)

    def transform(self, block: Block) -> np.ndarray:
        values = columns_of(block.values, self.columns)
        if not block.valid.all():
            values = np.where(block.valid[..., None], values, np.zeros((), values.dtype))
        values = values.astype(np.float32, copy=False)
        if self.scale is not None:
            values = values * self.scale
        return values if self.offset is None else values + self.offset


def matching_steps(view: View, usable: BandSet, wanted: BandSet, title: str) -> tuple[Step, ...]:
    """Steps that give the `wanted` bands from a view's `usable` ones, interpolating if need be."""
    if usable.wavelengths_nm is None or wanted.wavelengths_nm is None:
        _check_positions(usable, wanted, title)
        return (Selection.fit(view, wanted.positions),)
    weights = _interpolation(usable.wavelengths_nm, wanted.wavelengths_nm, title)
    used = weights.any(axis=1)
    selection, weights = Selection.fit(view, usable.positions[used]), weights[used]
    if np.array_equal(weights, np.eye(len(weights))):
        return (selection,)
    return selection, Projection(weights, np.zeros(weights.shape[1], np.float32))


def _check_positions(usable: BandSet, wanted: BandSet, title: str) -> None:
    if usable.n_stored != wanted.n_stored:
        raise InputError(
            f"{title} has {usable.n_stored} bands or columns, and the model's data had "
            f"{wanted.n_stored}. Without wavelengths for both, they cannot be matched: give data "
            "with the same ones."
        )
    if len(lacking := np.setdiff1d(wanted.positions, usable.positions)):
        raise InputError(
            f"{title} has no data in {len(lacking)} bands that the model needs, the first being "
            f"band {lacking[0]}. Fit the model again without them, with bands.drop."
        )


def _interpolation(have: np.ndarray, want: np.ndarray, title: str) -> np.ndarray:
    """Weights, have × want."""
    step = np.median(np.diff(np.sort(want))) if len(want) > 1 else SAME_WAVELENGTH_NM
    misses = np.abs(have[:, None] - want)
    # Broad bands lie far apart, but a shift of that size would make them other bands.
    uncovered = misses.min(axis=0) > min(MAX_SHIFT_IN_BAND_STEPS * step, 25)
    if uncovered.any():
        raise InputError(
            f"{title} ({have.min():.0f} to {have.max():.0f} nm) does not cover {uncovered.sum()} "
            f"of the model's {len(want)} bands, between {want[uncovered].min():.0f} and "
            f"{want[uncovered].max():.0f} nm. Fit the model again on the wavelengths that both "
            "have, with bands.range_nm or bands.drop_nm."
        )
    order = np.argsort(have)
    weights = np.zeros((len(have), len(want)), np.float32)
    weights[order] = [np.interp(want, have[order], unit) for unit in np.eye(len(have))]
    same = misses.min(axis=0) <= SAME_WAVELENGTH_NM
    weights[:, same] = np.eye(len(have))[:, misses.argmin(axis=0)[same]]
    return weights
