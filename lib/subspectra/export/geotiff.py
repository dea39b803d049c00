"""Per-pixel results as GeoTIFFs that overlay their inputs."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning
from rasterio.windows import Window

from subspectra.blocks import Span
from subspectra.dataset import Dataset, Tile
from subspectra.export.palette import rgb
from subspectra.files import replacing, write_text
from subspectra.review.legend import Entry

BLOCK_SIDE = 256
GDAL_CACHE_BYTES = 2**26


@dataclass(frozen=True)
class Layer:
    """One column of an assignment, and how it is stored."""

    name: str
    column: int
    dtype: str = "float32"
    nodata: float = np.nan
    entries: Sequence[Entry] = ()
    n_bands: int = 1  # from `column` on

    @property
    def colour_table(self) -> list[tuple[int, ...]]:
        return self._by_value((0, 0, 0, 0), lambda entry: (*rgb(entry.colour), 255))

    def category_names(self) -> Element:
        names = Element("CategoryNames")
        for name in self._by_value("", lambda entry: entry.name):
            SubElement(names, "Category").text = name
        return names

    def _by_value(self, default: Any, part: Callable[[Entry], Any]) -> list[Any]:
        known = {entry.number: part(entry) for entry in self.entries}
        return [known.get(value, default) for value in range(max(known) + 1)]


def sidecar(path: Path) -> Path:
    """GeoTIFF has no place for class names, so GDAL keeps them in this file."""
    return path.with_name(f"{path.name}.aux.xml")


def write_tile(
    assignment: Dataset, grid: Span, tile: Tile, layers: Sequence[Layer], paths: Sequence[Path]
) -> None:
    """`grid` spans the whole grid that the tile lies on."""
    with ExitStack() as stack:
        stack.enter_context(rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE_BYTES))
        rasters = [
            stack.enter_context(_created(path, tile, layer))
            for path, layer in zip(paths, layers, strict=True)
        ]
        for top, values, valid in _strips(assignment, grid, tile):
            window = Window(0, top, valid.shape[1], valid.shape[0])
            for raster, layer in zip(rasters, layers, strict=True):
                own = np.moveaxis(values[..., layer.column : layer.column + layer.n_bands], -1, 0)
                raster.write(np.where(valid, own, layer.nodata).astype(layer.dtype), window=window)


def _strips(
    assignment: Dataset, grid: Span, tile: Tile
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Whole rows of TIFF blocks, so that none is compressed twice."""

    def rows(top: int, bottom: int) -> tuple[np.ndarray, np.ndarray]:
        block = assignment.block(grid.rows(tile.top + top, tile.top + bottom))
        return block.values[:, tile.window[1]], block.valid[:, tile.window[1]]

    if tile.ground is None:
        for top in range(0, tile.rows, BLOCK_SIDE):
            yield top, *rows(top, min(top + BLOCK_SIDE, tile.rows))
    else:
        values, valid = rows(0, tile.rows)
        source = tile.ground.rows, tile.ground.cols
        yield 0, values[source], valid[source] & (tile.ground.rows >= 0)


@contextmanager
def _created(path: Path, tile: Tile, layer: Layer) -> Iterator[Any]:
    place = tile.ground or tile
    height, width = tile.ground.rows.shape if tile.ground else (tile.rows, tile.cols)
    with replacing(path) as partial, warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        with rasterio.open(
            partial,
            "w",
            driver="GTiff",
            height=height,
            width=width,
            count=layer.n_bands,
            dtype=layer.dtype,
            nodata=layer.nodata,
            crs=place.crs,
            transform=place.transform and rasterio.Affine(*place.transform[:6]),
            tiled=True,
            blockxsize=BLOCK_SIDE,
            blockysize=BLOCK_SIDE,
            compress="deflate",
            zlevel=1,
            bigtiff="if_safer",
        ) as raster:
            raster.set_band_description(1, layer.name)
            if layer.entries:
                raster.write_colormap(1, dict(enumerate(layer.colour_table)))
                raster.update_tags(1, **{f"CLASS_{e.number}": e.name for e in layer.entries})
            yield raster
    if layer.entries:
        root = Element("PAMDataset")
        SubElement(root, "PAMRasterBand", band="1").append(layer.category_names())
        write_text(sidecar(path), tostring(root, encoding="unicode"))
