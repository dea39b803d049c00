"""A GDAL virtual raster that shows several tiles' results as one map."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from subspectra.dataset import Grid, Tile
from subspectra.export.geotiff import Layer
from subspectra.files import write_text
from subspectra.placement import corners, pixel_to_map

GDAL_TYPES = {"uint8": "Byte", "uint16": "UInt16", "float32": "Float32"}


def write_mosaic(path: Path, tiles: Sequence[Tile], sources: Sequence[Path], layer: Layer) -> bool:
    """Writes nothing and returns False unless the tiles share a CRS, pixel size and rotation."""
    grids = [Grid(t.rows, t.cols, (replace(t, top=0, left=0),)) for t in tiles]
    places, to_map = corners(grids), pixel_to_map(grids[0])
    if places is None or to_map is None:
        return False
    first = places.min(axis=0)
    places = (places - first).round(6)
    height, width = np.ceil((places + [(t.rows, t.cols) for t in tiles]).max(axis=0)).astype(int)
    to_map[:, 2] = to_map @ [first[1], first[0], 1]

    root = Element("VRTDataset", rasterXSize=str(width), rasterYSize=str(height))
    if tiles[0].crs:
        SubElement(root, "SRS").text = tiles[0].crs
    SubElement(root, "GeoTransform").text = ", ".join(map(str, to_map[:2, [2, 0, 1]].ravel()))
    band = SubElement(root, "VRTRasterBand", dataType=GDAL_TYPES[layer.dtype], band="1")
    SubElement(band, "NoDataValue").text = str(layer.nodata)
    if layer.entries:
        band.append(layer.category_names())
        SubElement(band, "ColorInterp").text = "Palette"
        table = SubElement(band, "ColorTable")
        for entry in layer.colour_table:
            SubElement(table, "Entry", {f"c{n}": str(part) for n, part in enumerate(entry, 1)})
    for tile, file, (top, left) in zip(tiles, sources, places, strict=True):
        source = SubElement(band, "ComplexSource")
        name = SubElement(source, "SourceFilename", relativeToVRT="1")
        name.text = file.relative_to(path.parent).as_posix()
        SubElement(source, "SourceBand").text = "1"
        size = {"xSize": str(tile.cols), "ySize": str(tile.rows)}
        SubElement(source, "SrcRect", size, xOff="0", yOff="0")
        SubElement(source, "DstRect", size, xOff=str(left), yOff=str(top))
        SubElement(source, "NODATA").text = str(layer.nodata)
    indent(root)
    write_text(path, tostring(root, encoding="unicode"))
    return True
