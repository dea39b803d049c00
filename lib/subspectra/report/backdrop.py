"""Colour pictures of a scene, to lay its maps over."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from subspectra.dataset import Dataset, View
from subspectra.errors import SettingsError
from subspectra.record import Record
from subspectra.report.canvas import Canvas, sample_canvas

USUAL_NM = {
    "True colour": (640, 550, 470),
    "Colour infrared": (840, 650, 550),
    "Shortwave infrared": (2200, 840, 550),
}
MAX_OFF_SHARE = 0.08  # of the wanted wavelength
STRETCH_PERCENTILES = (2, 98)
MAX_LOSSLESS_PIXELS = 150_000
NO_DATA_GREY = 232  # JPEG has no transparency


class Composite(Record):
    name: str  # of its file
    caption: str
    content: np.ndarray  # the file's bytes


class Backdrop(Record):
    canvas: Canvas
    composites: tuple[Composite, ...]

    @classmethod
    def of(cls, data: Dataset, composite_nm: Sequence[float] | None) -> "Backdrop | None":
        if not data.grids:
            return None
        canvas, data = sample_canvas(data.grids), data.first_only()
        canvas.shown[~data.mask[canvas.shown]] = -1
        visible = canvas.shown >= 0
        choices = _colour_bands(data.first, composite_nm)
        columns = np.unique([*choices.values()])
        stretched = np.full((*visible.shape, len(columns)), NO_DATA_GREY, np.uint8)
        if visible.any():
            stretched[visible] = _stretched(data.take_anywhere(canvas.shown[visible], columns))
        composites = []
        for title, bands in choices.items():
            layers = [stretched[..., np.searchsorted(columns, bands)], np.uint8(255) * visible]
            suffix, content = encoded(np.dstack(layers))
            name = f"{title.lower().replace(' ', '_')}.{suffix}"
            caption = f"{title}: {_named(data.first, bands)}"
            composites.append(Composite(name, caption, np.frombuffer(content, np.uint8)))
        return cls(canvas, tuple(composites))


def encoded(pixels: Image.Image | np.ndarray, lossless: bool | None = None) -> tuple[str, bytes]:
    """A suffix and a file's content. Pixels are kept exact where each can be seen."""
    buffer = BytesIO()
    picture = Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels
    if lossless is None:
        lossless = picture.width * picture.height <= MAX_LOSSLESS_PIXELS
    if lossless:
        picture.save(buffer, "png", compress_level=4)
    else:
        picture.convert("RGB").save(buffer, "jpeg", quality=85)
    return "png" if lossless else "jpg", buffer.getvalue()


def _stretched(values: np.ndarray) -> np.ndarray:
    some = values[:: 1 + len(values) // 100_000]
    low, high = np.percentile(some, STRETCH_PERCENTILES, axis=0).astype(np.float32)
    values -= low
    values *= 255 / np.where(high > low, high - low, 1)
    return values.clip(0, 255, out=values).astype(np.uint8)


def _colour_bands(view: View, asked_nm: Sequence[float] | None) -> dict[str, np.ndarray]:
    """The columns to show as red, green and blue, for each picture that the bands allow."""
    choices = {}
    if asked_nm:
        if (columns := _nearest(view, asked_nm)) is None:
            known = view.wavelengths_nm
            raise SettingsError(
                "composite_nm needs wavelengths, and the scene states none. Remove it."
                if known is None
                else f"composite_nm is {list(asked_nm)}, but not each has a band near it. Those in "
                f"use lie from {known.min():.0f} to {known.max():.0f} nm. Choose among them."
            )
        choices["Chosen bands"] = columns
    for title, wanted in USUAL_NM.items():
        if (columns := _nearest(view, wanted)) is not None:
            choices[title] = columns
    return choices or {"False colour": (np.array([0.75, 0.45, 0.1]) * view.n_features).astype(int)}


def _nearest(view: View, wanted_nm: Sequence[float]) -> np.ndarray | None:
    if view.wavelengths_nm is None:
        return None
    misses = np.abs(view.wavelengths_nm[:, None] / np.array(wanted_nm) - 1)
    return misses.argmin(axis=0) if misses.min(axis=0).max() <= MAX_OFF_SHARE else None


def _named(view: View, columns: np.ndarray) -> str:
    if view.wavelengths_nm is None:
        return "bands {}, {}, {}".format(*view.positions[columns])
    return "{:.0f}, {:.0f}, {:.0f} nm".format(*view.wavelengths_nm[columns])
