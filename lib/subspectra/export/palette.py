"""Cluster colours. A cluster's colour depends only on its number."""

from functools import cache

import numpy as np

FIRST_COLOURS = [
    "#2060c8",
    "#f29a1f",
    "#2f9e44",
    "#d6282b",
    "#9a6fd0",
    "#5cc8d7",
    "#7a4a24",
    "#f2a9c8",
]
RAMP_COLOURS = ["#2b0f54", "#33508f", "#21918c", "#6ccb5f", "#fbe94a"]  # rising in lightness
MAX_CHROMA = 0.17
# From linear sRGB to Oklab (Ottosson, 2020), where distance follows perceived difference.
_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])
_TO_OKLAB = np.array(
    [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
)


@cache
def palette(count: int) -> tuple[str, ...]:
    """Each further colour is the least like those before it, avoiding black, white and glare."""
    levels = np.arange(20, 250, 15)
    choices = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(-1, 3)
    lightness, *hue = oklab(choices).T
    choices = choices[(np.abs(lightness - 0.64) < 0.28) & (np.hypot(*hue) < MAX_CHROMA)]
    places = oklab(choices)
    colours: list[str] = []
    distances = np.full(len(choices), np.inf)
    for number in range(count):
        farthest = "#" + bytes(choices[distances.argmax()].tolist()).hex()
        colours.append(FIRST_COLOURS[number] if number < len(FIRST_COLOURS) else farthest)
        new = np.linalg.norm(places - oklab(np.array(rgb(colours[-1]))), axis=1)
        distances = np.minimum(distances, new)
    return tuple(colours)


def ramp(count: int) -> list[str]:
    """Colours for a scale, from dark to bright."""
    anchors = np.array([rgb(colour) for colour in RAMP_COLOURS])
    places = np.linspace(0, len(anchors) - 1, count)
    parts = np.column_stack([np.interp(places, range(len(anchors)), part) for part in anchors.T])
    return ["#" + bytes(colour).hex() for colour in parts.round().astype(int).tolist()]


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour.removeprefix("#")))


def oklab(colours: np.ndarray) -> np.ndarray:
    return np.cbrt((colours / 255) ** 2.2 @ _TO_CONES.T) @ _TO_OKLAB.T
