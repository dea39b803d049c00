"""A run's maps as pictures, on the canvas of its scene."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from subspectra.export.palette import palette, ramp, rgb
from subspectra.partition.nearest import CONFIDENCE, LABEL
from subspectra.report.backdrop import Backdrop, encoded
from subspectra.review.legend import Legend
from subspectra.review.typicality import DISTANCE
from subspectra.stages.assign import Assigned

N_LEVELS = 21  # few, so that a noisy layer still compresses
MAX_DISTANCE = 2
RIGHT_AND_WRONG = {"Matches the truth": "#cfd8e3", "Differs from the truth": "#d6282b"}


@dataclass(frozen=True, eq=False)
class MapLayer:
    name: str
    title: str
    places: np.ndarray  # rows × columns: a place in `colours`, from 1; 0 shows nothing
    colours: Sequence[str]
    names: Sequence[str]  # what each colour means
    ends: Sequence[str] = ()  # for a scale, what its two ends mean


def map_layers(backdrop: Backdrop, assigned: Assigned) -> list[MapLayer]:
    values, legend = assigned.data.take_anywhere(backdrop.canvas.shown), assigned.legend
    places = legend.places(values[..., LABEL])

    def scale(name: str, column: int, top: float, ends: Sequence[str]) -> MapLayer:
        levels = np.rint(np.nan_to_num(values[..., column] / top).clip(0, 1) * (N_LEVELS - 1))
        names = [f"{value:.2f}" for value in np.linspace(0, top, N_LEVELS)]
        shown = _small((levels + 1) * (places > 0))
        return MapLayer(name, name.title(), shown, ramp(N_LEVELS), names, ends)

    names = [entry.name for entry in legend.entries]
    return [
        MapLayer("labels", "Clusters", _small(places), [*legend.colours.values()], names),
        scale("confidence", CONFIDENCE, 1, ["0: on the border of two clusters", "1: sure"]),
        scale("distance", DISTANCE, MAX_DISTANCE, ["0: typical", f"{MAX_DISTANCE} or more: odd"]),
    ]


def truth_layers(
    truth: np.ndarray, clusters: MapLayer, classes: Sequence[Mapping[str, Any]], legend: Legend
) -> list[MapLayer]:
    """`truth` lies on the canvas, and `classes` are those of `run.json`."""
    numbers = [entry["number"] for entry in classes]
    lookup = np.zeros(max(int(truth.max()), *numbers) + 1, int)
    lookup[numbers] = np.arange(1, len(classes) + 1)
    places = _small(lookup[truth])
    expected = legend.places(np.array([0, *(entry["cluster"] or 0 for entry in classes)]))[places]
    errors = _small(((places > 0) & (clusters.places > 0)) * (1 + (expected != clusters.places)))
    names = [entry["name"] for entry in classes]
    return [
        MapLayer("truth", "Truth", places, class_colours(classes, legend), names),
        MapLayer("errors", "Errors", errors, [*RIGHT_AND_WRONG.values()], [*RIGHT_AND_WRONG]),
    ]


def class_colours(classes: Sequence[Mapping[str, Any]], legend: Legend) -> list[str]:
    """A class takes its cluster's colour, or one that no cluster has."""
    last, colours = legend.clusters[-1].number, legend.colours
    spare = iter(palette(last + len(classes))[last:])
    return [colours.get(entry["cluster"]) or next(spare) for entry in classes]


def picture(places: np.ndarray, colours: Sequence[str]) -> Image.Image:
    table = np.array([(0, 0, 0, 0), *((*rgb(colour), 255) for colour in colours)], np.uint8)
    if len(table) > 256:
        return Image.fromarray(table[places])
    image = Image.fromarray(places.astype(np.uint8))
    image.putpalette(table.tobytes(), "RGBA")
    return image


def write_maps(folder: Path, layers: Sequence[MapLayer], backdrop: Backdrop) -> list[Path]:
    contents = {
        f"{layer.name}.png": encoded(picture(layer.places, layer.colours), lossless=True)[1]
        for layer in layers
    } | {composite.name: composite.content.tobytes() for composite in backdrop.composites}
    folder.mkdir(exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in contents]


def _small(places: np.ndarray) -> np.ndarray:
    return places.astype(np.min_scalar_type(int(places.max())))
