"""Polygons as masks and truth. A pixel belongs to a polygon if its centre does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyogrio
import shapely
from affine import Affine
from rasterio.features import rasterize
from rasterio.warp import transform

from subspectra.errors import InputError
from subspectra.readers.classes import numbered
from subspectra.readers.geometry import same_crs
from subspectra.readers.raster import Raster, mapped
from subspectra.readers.sources import Source, check_start
from subspectra.readers.variables import is_label_name


class Layer:
    """`FILE::NAME` names a layer, the field of classes, or both as `layer/field`."""

    def __init__(self, source: Source) -> None:
        check_start(source.path)
        self.source = source
        layers = [name for name, geometry in pyogrio.list_layers(source.path) if geometry]
        first, _, rest = (source.name or "").partition("/")
        layer = first if first in layers else None
        self.field = rest if layer else source.name
        if layer is None and len(layers) != 1:
            raise InputError(
                f"{source.path} has the layers {', '.join(layers) or '(none)'}. Pick one as "
                "FILE::LAYER or FILE::LAYER/FIELD."
            )
        facts, _, packed, columns = pyogrio.raw.read(source.path, layer or layers[0], force_2d=True)
        shapes = shapely.from_wkb(packed)
        present = ~(shapely.is_missing(shapes) | shapely.is_empty(shapes))
        self.shapes, self.crs = shapes[present], facts["crs"]
        self.fields = {n: of[present] for n, of in zip(facts["fields"], columns, strict=True)}

    def classes(self) -> np.ndarray:
        names = list(self.fields)
        found = [name for name in names if is_label_name(name)] or names
        found = [name for name in names if name == self.field] if self.field else found
        if len(found) != 1:
            raise InputError(
                f"It is unclear which field of {self.source} holds the classes: "
                f"{', '.join(names) or 'it has none'}. Name one as FILE::FIELD."
            )
        return self.fields[found[0]]

    def on(self, tile: Raster) -> np.ndarray:
        """The shapes in the tile's pixel coordinates."""
        if not tile.transform:
            raise InputError(
                f"{tile.source} has no map grid on which to draw {self.source}. Give a raster of "
                "the scene's rows and columns instead."
            )
        to_pixels = ~tile.transform

        def move(points: np.ndarray) -> np.ndarray:
            x, y = points.T
            if not same_crs(self.crs, tile.crs):
                if self.crs == "EPSG:4326" and abs(y).max(initial=0) > 90:
                    raise InputError(
                        f"{self.source} is meant to be in degrees, but reaches {abs(y).max():g}. "
                        "Save it with its coordinate system, such as in a GeoPackage."
                    )
                x, y = map(np.array, transform(self.crs, tile.crs, x, y))
            return np.column_stack(mapped(to_pixels, x, y))

        return shapely.transform(self.shapes, move)


def burnt(files: list[Source], tiles: Sequence[Raster], with_classes: bool) -> list[Raster | None]:
    layers = [Layer(source) for source in files]
    codes, names = np.ones(sum(len(layer.shapes) for layer in layers), np.int32), {}
    if with_classes:
        truth = numbered(np.concatenate([layer.classes() for layer in layers]), False, files[0])
        codes, names = truth.labels, dict(enumerate(truth.names, 1))

    def drawn(tile: Raster) -> Raster | None:
        shapes = np.concatenate([layer.on(tile) for layer in layers])
        tree = shapely.STRtree(shapes)

        def within(rows: slice, cols: slice) -> list[tuple[Any, Any]]:
            found = tree.query(shapely.box(cols.start, rows.start, cols.stop, rows.stop))
            return [(shapes[n], codes[n]) for n in np.sort(found) if codes[n]]

        def fetch(rows: slice, cols: slice) -> np.ndarray:
            canvas = np.zeros((rows.stop - rows.start, cols.stop - cols.start), np.int32)
            if pairs := within(rows, cols):
                rasterize(pairs, out=canvas, transform=Affine.translation(cols.start, rows.start))
            return canvas[..., None]

        if not within(*(slice(0, side) for side in tile.size)):
            return None
        return Raster(files[0], (*tile.size, 1), fetch, class_names=names)

    rasters = [drawn(tile) for tile in tiles]
    if not any(rasters):
        raise InputError(
            f"No polygon of {files[0]} lies on {tiles[0].source}. Check that they show the same "
            "place, and their coordinate systems."
        )
    return rasters
