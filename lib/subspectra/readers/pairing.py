"""Puts further views, masks and truth on the tiles that they belong to."""

import re
from collections.abc import Sequence

from subspectra.errors import InputError
from subspectra.readers.formats import POLYGON_SUFFIXES, open_map
from subspectra.readers.options import DataOptions, Sources
from subspectra.readers.raster import Raster, shape_text
from subspectra.readers.sources import expand, reading


def maps_on(
    tiles: Sequence[Raster], sources: Sources, options: DataOptions, role: str
) -> list[Raster | None]:
    """The `truth` or `mask` of each tile, or None for a tile that it does not reach."""
    files = expand(sources)
    if all(source.suffix in POLYGON_SUFFIXES for source in files):
        from subspectra.readers.polygons import burnt

        with reading(", ".join(map(str, files))):
            return burnt(files, tiles, with_classes=role == "truth")
    return on_tiles(tiles, [open_map(source, options, role) for source in files], categorical=True)


def on_tiles(
    tiles: Sequence[Raster], others: Sequence[Raster], categorical: bool
) -> list[Raster | None]:
    if all(raster.transform for raster in (*tiles, *others)):
        placed = [_by_position(number, tiles, others, categorical) for number in range(len(tiles))]
        if not any(placed):
            raise InputError(
                f"{_described(others[0])} does not overlap {_described(tiles[0])} on the ground. "
                "Check that they show the same place, and their coordinate systems."
            )
        return placed
    partners = [_by_name(number, tiles, others) for number in range(len(tiles))]
    for tile, partner in zip(tiles, partners, strict=True):
        if partner.size != tile.size:
            turned = " It may be transposed." if partner.size == tile.size[::-1] else ""
            raise InputError(
                f"{_described(partner)} does not have the shape of {_described(tile)}.{turned} "
                "Give a file of the same rows and columns, or georeference both."
            )
    return list(partners)


def _described(raster: Raster) -> str:
    return f"{raster.source} ({shape_text(raster.size)})"


def _by_position(
    number: int, tiles: Sequence[Raster], others: Sequence[Raster], categorical: bool
) -> Raster | None:
    from subspectra.readers.geometry import footprint, resampled, same_grid

    tile = tiles[number]
    exact = [other for other in others if same_grid(other, tile)]
    if len(exact) > 1:  # one place on several dates
        twins = [other for other in tiles if same_grid(other, tile)]
        return _by_name(twins.index(tile), twins, exact)
    if exact:
        return exact[0]
    with reading(others[0].source):
        touching = [other for other in others if footprint(tile, other)]
    return resampled(touching, tile, categorical) if touching else None


def _by_name(number: int, tiles: Sequence[Raster], others: Sequence[Raster]) -> Raster:
    if len(tiles) == len(others) == 1:
        return others[0]
    tile = tiles[number]
    found = [other for other in others if other.source.stem == tile.source.stem]
    if len(found) != 1 and len(tiles) > 1:
        key = _telling_words(tiles)[number]
        keys = _telling_words(others)
        found = [other for other, words in zip(others, keys, strict=True) if words == key]
    if len(found) != 1:
        names = ", ".join(str(other.source) for other in others[:3])
        raise InputError(
            f"It is unclear which of {names}{', …' * (len(others) > 3)} belongs to {tile.source}. "
            "Give one file for each tile and name them alike, as in a_cube.npy and a_gt.npy."
        )
    return found[0]


def _telling_words(rasters: Sequence[Raster]) -> list[list[str]]:
    """Each source's words and numbers, without the start and the end that all share."""
    words = [re.findall(r"\d+|[^\W\d_]+", str(raster.source).lower()) for raster in rasters]
    for end in (0, -1):
        while all(words) and len({own[end] for own in words}) == 1:
            for own in words:
                own.pop(end)
    return words
