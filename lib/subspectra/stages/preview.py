"""A picture of the scene, and which sample each of its pixels shows."""

from collections.abc import Sequence

import numpy as np

from subspectra.dataset import Dataset, View
from subspectra.record import Record
from subspectra.report.canvas import sample_canvas
from subspectra.stages.clean import Cleaned

TRUE_COLOUR_NM = (640, 550, 470)
MAX_OFF_NM = 40
STRETCH_PERCENTILES = (2, 98)


class Preview(Record):
    shown: np.ndarray  # rows × columns: a sample's number, or -1
    composite: np.ndarray  # rows × columns × RGBA
    caption: str
    dropped: dict[str, dict[str, tuple[int, ...]]]  # view → reason → bands


def run(ingest: Dataset, clean: Cleaned, composite_nm: Sequence[float] | None = None) -> Preview:
    data = clean.physical(ingest).first_only()
    dropped = {name: bands.dropped for name, bands in clean.recipe.bands.items() if bands.dropped}
    if not data.grids:
        return Preview(np.empty((0, 0), int), np.empty((0, 0, 4), np.uint8), "", dropped)
    shown = sample_canvas(data.grids)
    shown[~data.mask[shown]] = -1
    visible = shown >= 0
    columns, caption = _colour_bands(data.first, composite_nm or TRUE_COLOUR_NM)
    composite = np.zeros((*shown.shape, 4), np.uint8)
    if visible.any():
        colours = data.take_anywhere(shown[visible], columns)
        low, high = np.percentile(colours, STRETCH_PERCENTILES, axis=0)
        stretched = ((colours - low) / np.where(high > low, high - low, 1)).clip(0, 1)
        composite[visible] = np.column_stack([255 * stretched, np.full(len(colours), 255)])
    return Preview(shown, composite, caption, dropped)


def _colour_bands(view: View, wanted_nm: Sequence[float]) -> tuple[np.ndarray, str]:
    spread = (np.array([0.75, 0.45, 0.1]) * view.n_features).astype(int)
    if view.wavelengths_nm is None:
        return spread, "False colour: bands {}, {} and {}".format(*view.positions[spread])
    misses = np.abs(view.wavelengths_nm[:, None] - np.array(wanted_nm))
    true = misses.min(axis=0).max() <= MAX_OFF_NM
    columns = misses.argmin(axis=0) if true else spread
    listed = "{:.0f}, {:.0f} and {:.0f} nm".format(*view.wavelengths_nm[columns])
    return columns, f"{'True' if true else 'False'} colour: {listed}"
