"""Charts and maps as SVG or PDF files, whose text stays text."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from subspectra.export.maps import MapLayer, picture
from subspectra.report.charts import HEAT_COLOURS, Chart, Heat, Series

STYLE = {
    "font.size": 8,
    "text.parse_math": False,  # a name may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "subspectra",
    "pdf.fonttype": 42,  # publishers refuse Type 3
}
UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
SIZE_INCHES = (5.2, 3.4)
LEGEND_ROWS = 20
MAX_NAMED = 40
MAX_WRITTEN_CELLS = 20


def save_chart(path: Path, chart: Chart) -> None:
    with _figure(path) as axes:
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
        if chart.heat:
            _draw_heat(axes, chart.heat)
            return
        shown = [series for series in chart.series if not series.only_isolated]
        for series in shown:
            _draw_series(axes, series, alone=len(shown) < 8)
        if chart.whole_x:
            axes.locator_params("x", integer=True)
        for name, axis, logarithmic in (
            ("x", axes.xaxis, chart.log_x),
            ("y", axes.yaxis, chart.log_y),
        ):
            if logarithmic:
                axes.set(**{f"{name}scale": "log"})
                axis.set_major_formatter("{x:g}")  # the default needs the mathematics that is off
                axis.set_minor_formatter("")
        if chart.legend:
            _add_legend(axes, [series.name for series in shown], [s.colour for s in shown])


def save_map(path: Path, layer: MapLayer) -> None:
    with _figure(path) as axes:
        axes.imshow(picture(layer.places, layer.colours).convert("RGBA"), interpolation="none")
        axes.set_axis_off()
        _add_legend(axes, layer.names, layer.colours)


@contextmanager
def _figure(path: Path) -> Iterator[Axes]:
    with rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=SIZE_INCHES)
        yield figure.add_subplot()
        path.parent.mkdir(parents=True, exist_ok=True)
        # Asking savefig for "tight" would draw everything twice.
        bounds = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer()).padded(0.1)
        figure.savefig(path, bbox_inches=bounds, metadata=UNDATED[path.suffix])


def _draw_series(axes: Axes, series: Series, alone: bool) -> None:
    y, colour = np.asarray(series.y, float), series.colour
    if series.style == "bars":
        axes.barh(range(len(y)), y, color=colour, tick_label=series.x)
        axes.set_ylim(len(y) - 0.4, -0.6)
        _resize(axes, SIZE_INCHES[0], 0.8 + 0.18 * len(y))
        return
    x = np.asarray(series.x)
    if series.style in {"points", "mark"}:
        axes.plot(x, y, "o", color=colour, ms=2.5 if series.style == "points" else 8, mew=0)
    elif series.style == "line":
        axes.plot(x, y, color=colour, lw=1.1)
        if series.spread is not None:
            low, high = y - np.asarray(series.spread), y + np.asarray(series.spread)
            axes.fill_between(x, low, high, color=colour, alpha=0.18 if alone else 0.08, lw=0)
    else:
        line = "--o" if series.style == "dashed" else "-o"
        axes.errorbar(x, y, series.spread, fmt=line, color=colour, lw=1.1, ms=3, capsize=2)


def _draw_heat(axes: Axes, heat: Heat) -> None:
    colours = LinearSegmentedColormap.from_list("heat", HEAT_COLOURS)
    image = axes.imshow(heat.values, colours, aspect="auto", vmin=0, vmax=1, interpolation="none")
    axes.spines[:].set_visible(True)
    axes.figure.colorbar(image, label=heat.meaning)
    _resize(axes, 6, max(2.5, 4.8 * min(1, len(heat.rows) / len(heat.cols))))
    for axis, names in ((axes.yaxis, heat.rows), (axes.xaxis, heat.cols)):
        places = np.arange(len(names), dtype=float)
        if heat.edges is not None:
            places = np.convolve(heat.edges, [0.5, 0.5], "valid") - 0.5
        # At most one name in each stretch of the axis, so that none is written over another.
        kept = np.unique(places * MAX_NAMED // (places[-1] + 1), return_index=True)[1]
        axis.set_ticks(places[kept], [names[at] for at in kept], fontsize=7)
    if len(heat.cols) > MAX_WRITTEN_CELLS:
        axes.tick_params("x", rotation=90)
    if heat.texts and max(heat.values.shape) <= MAX_WRITTEN_CELLS:
        size = 7 if max(heat.values.shape) <= 10 else 5
        for (row, col), value in np.ndenumerate(heat.values):
            if text := heat.texts[row][col]:
                colour = "white" if value > 0.6 else "black"
                axes.text(
                    col,
                    row,
                    text,
                    ha="center",
                    va="center",
                    size=size,
                    color=colour,
                    in_layout=False,
                )


def _add_legend(axes: Axes, names: Sequence[str], colours: Sequence[str]) -> None:
    if len(names) <= MAX_NAMED:
        patches = [Patch(color=colour) for colour in colours]
        columns = -(-len(names) // LEGEND_ROWS)
        place: dict[str, Any] = {
            "loc": "upper left",
            "bbox_to_anchor": (1.04, 1),
            "borderaxespad": 0,
        }
        axes.legend(patches, names, ncols=columns, fontsize=7, handlelength=1, **place)


def _resize(axes: Axes, width: float, height: float) -> None:
    assert isinstance(axes.figure, Figure)
    axes.figure.set_size_inches(width, height)
