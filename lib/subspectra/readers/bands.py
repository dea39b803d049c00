"""Which columns of a view are kept, and why the others are not."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from subspectra.dataset import Values, View
from subspectra.errors import SettingsError
from subspectra.readers.matrix import Matrix
from subspectra.readers.options import Bands
from subspectra.readers.raster import Raster


class BandChoice:
    def __init__(self, stored: Raster | Matrix, bands: Bands, flagged: Sequence[int] = ()) -> None:
        self.stored = stored
        self.n_stored = stored.shape[-1]
        positions = np.arange(self.n_stored)
        if (highest := max([0, *(bands.keep or []), *bands.drop])) >= self.n_stored:
            raise SettingsError(
                f"`bands` names band {highest}, but {stored.source} has bands 0 to "
                f"{self.n_stored - 1}. Count them from 0."
            )
        unwanted = np.isin(positions, bands.drop)
        if bands.keep is not None:
            unwanted |= ~np.isin(positions, bands.keep)
        if bands.range_nm:
            unwanted |= ~self._within(bands.range_nm)
        for interval in bands.drop_nm:
            unwanted |= self._within(interval)
        bad = np.isin(positions, flagged)
        reasons = {"flagged bad in the file": bad, "not chosen": unwanted & ~bad}
        self.dropped = {
            reason: tuple(positions[flags].tolist())
            for reason, flags in reasons.items()
            if flags.any()
        }
        self.kept = positions[~(bad | unwanted)]
        if not len(self.kept):
            raise SettingsError(
                f"No band of {stored.source} is left ({', '.join(self.dropped)}). "
                "Widen `bands`, or correct the file's list of bad bands."
            )

    @property
    def index(self) -> slice | np.ndarray:
        """A slice where one will do, which spares a copy."""
        first, last = self.kept[[0, -1]]
        return slice(first, last + 1) if last - first + 1 == len(self.kept) else self.kept

    def view(self, values: Values) -> View:
        """Describe values that hold only the kept columns."""
        view = View(values, nodata=self.stored.nodata, dropped=self.dropped)
        for key in ("wavelengths_nm", "scale", "offset"):
            if (per_band := getattr(self.stored, key)) is not None:
                view = replace(view, **{key: per_band[self.kept]})
        return replace(view, bands=self.kept) if self.dropped else view

    def _within(self, interval: tuple[float, float]) -> np.ndarray:
        wavelengths = self.stored.wavelengths_nm
        if wavelengths is None:
            raise SettingsError(
                f"{self.stored.source} states no wavelengths. Choose its bands by index, with "
                "`bands.keep` or `bands.drop`."
            )
        return (wavelengths >= interval[0]) & (wavelengths <= interval[1])
