"""Maps and charts, as data URIs."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from io import BytesIO

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from subspectra.export.palette import rgb
from subspectra.stages.describe import Profiles

GAP_IN_BAND_STEPS = 3


def picture(rgba: np.ndarray) -> str:
    return _png(Image.fromarray(rgba))


def label_picture(labels: np.ndarray, colours: Mapping[int, str]) -> str:
    """Labels without a colour are transparent."""
    table = np.zeros((max(int(labels.max()), *colours) + 1, 4), np.uint8)
    table[list(colours)] = [(*rgb(colour), 255) for colour in colours.values()]
    if len(table) > 256:
        return picture(table[labels.astype(int)])
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette(table.tobytes(), "RGBA")
    return _png(image)


def grey_picture(values: np.ndarray, visible: np.ndarray) -> str:
    """From black at 0 to white at 1, in few enough steps to compress well."""
    greys = {step + 1: "#" + f"{17 * step:02x}" * 3 for step in range(16)}
    return label_picture(np.where(visible, 1 + np.rint(15 * values.clip(0, 1)), 0), greys)


def k_chart(scores: Mapping[str, float]) -> str:
    axes = _axes("Number of clusters", "Score")
    axes.plot([int(k) for k in scores], list(scores.values()), "o-", color="#2060c8", markersize=4)
    best = max(scores, key=scores.__getitem__)
    axes.plot(int(best), scores[best], "o", color="#d6282b", markersize=9)
    axes.locator_params("x", integer=True)
    return _svg(axes)


def spectra_chart(profiles: Profiles, colours: Sequence[str], on_grid: bool) -> str:
    """Lines break at dropped bands, and where one detector's wavelengths overlap the next's."""
    known = profiles.wavelengths_nm is not None
    places = np.asarray(profiles.wavelengths_nm if known else profiles.bands, float)
    steps = np.diff(places)
    usual = np.median(steps) if len(steps) else 1
    broken = (np.diff(profiles.bands) > 1) | (steps * usual < 0)
    breaks = np.flatnonzero(broken | (np.abs(steps) > GAP_IN_BAND_STEPS * abs(usual))) + 1
    axes = _axes("Wavelength (nm)" if known else "Band" if on_grid else "Feature", "Mean value")
    for mean, colour in zip(profiles.means, colours, strict=True):
        line = (np.insert(values, breaks, np.nan) for values in (places, mean))
        axes.plot(*line, color=colour, linewidth=1.3, marker="o" if len(places) < 20 else None)
    return _svg(axes)


def _axes(across: str, up: str) -> Axes:
    figure = Figure(figsize=(6.4, 3.4))
    axes = figure.add_axes((0.13, 0.15, 0.85, 0.8), xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    buffer = BytesIO()
    assert isinstance(axes.figure, Figure)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "subspectra"}):
        axes.figure.savefig(buffer, format="svg", metadata={"Date": None})
    return _uri("image/svg+xml", buffer)


def _png(image: Image.Image) -> str:
    buffer = BytesIO()
    image.save(buffer, format="png", compress_level=3)
    return _uri("image/png", buffer)


def _uri(media_type: str, buffer: BytesIO) -> str:
    return f"data:{media_type};base64,{b64encode(buffer.getvalue()).decode()}"
