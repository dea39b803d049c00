"""Opens every source of a dataset, and joins them as a scene or as samples."""

from dataclasses import replace
from typing import TypeVar

from subspectra.errors import InputError, SettingsError
from subspectra.readers.formats import open_data
from subspectra.readers.matrix import Matrix
from subspectra.readers.options import DataOptions, Sources
from subspectra.readers.raster import Raster, nodata_value
from subspectra.readers.samples import Samples
from subspectra.readers.scene import Scene, stacked
from subspectra.readers.sources import expand
from subspectra.strict import suggestion

Stored = TypeVar("Stored", Raster, Matrix)
SCENE_VIEW = "spectra"


def assemble(options: DataOptions) -> Scene | Samples:
    rasters: dict[str, list[Raster]] = {}
    matrices: dict[str, list[Matrix]] = {}
    groups: list[tuple[str | None, Sources | None]] = [(None, options.data)]
    for name, sources in [*groups, *options.views.items()]:
        opened = [open_data(s, options, bool(rasters or options.stack)) for s in expand(sources)]
        if tiles := [item for item in opened if isinstance(item, Raster)]:
            if options.stack is None and not rasters:
                _check_not_bands(tiles)
            if options.stack and not rasters:
                tiles = [stacked(_with_nodata(tiles, options.nodata))]
            rasters[_unused(name or SCENE_VIEW, rasters)] = tiles
        for key, parts in _by_view([item for item in opened if isinstance(item, list)], name):
            matrices[_unused(key, matrices)] = parts
    if rasters and matrices:
        (raster, *_), (matrix, *_) = next(iter(rasters.values())), next(iter(matrices.values()))
        raise InputError(
            f"{raster.source} is a scene, but {matrix.source} has no grid. Name the scene first, "
            "and give its other views as rasters or arrays of the same rows and columns."
        )
    _check_presence_names(list(rasters or matrices), options)
    if rasters:
        if options.image_shape:
            raise SettingsError(
                f"{next(iter(rasters.values()))[0].source} is a scene. Remove `image_shape`."
            )
        return Scene(_chosen(rasters, options), options)
    return Samples(_chosen(matrices, options), options, stored_names=list(matrices))


def _check_presence_names(names: list[str], options: DataOptions) -> None:
    for name in options.presence if isinstance(options.presence, dict) else ():
        if name not in names:
            raise SettingsError(f"`presence` names the view {name!r}. {suggestion(name, names)}")


def _check_not_bands(tiles: list[Raster]) -> None:
    first, *others = tiles
    if others and all(tile.n_bands == 1 and tile.transform == first.transform for tile in tiles):
        raise InputError(
            f"{first.source} and {others[0].source} are single bands, perhaps of one scene. "
            "Set `stack` to true if they are, or to false if each is a scene of its own."
        )


def _unused(name: str, taken: dict[str, list[Stored]]) -> str:
    return _unused(f"{name}_{len(taken)}", taken) if name in taken else name


def _by_view(files: list[list[Matrix]], name: str | None) -> list[tuple[str, list[Matrix]]]:
    """Regroup each file's views as each view's files."""
    for file in files:
        if len(file) != len(files[0]):
            raise InputError(
                f"{files[0][0].source} has {len(files[0])} views, but {file[0].source} has "
                f"{len(file)}. Give parts of one data set, or cluster them apart."
            )
    views = [list(parts) for parts in zip(*files, strict=True)]
    if name and len(views) == 1:
        return [(name, views[0])]
    return [(f"{name}_{parts[0].name}" if name else parts[0].name, parts) for parts in views]


def _chosen(views: dict[str, list[Stored]], options: DataOptions) -> dict[str, list[Stored]]:
    names = list(views)
    keys: dict[int | str, str] = dict(enumerate(names))
    keys |= {name: name for name in names}
    for key in options.use_views or []:
        if key not in keys:
            raise SettingsError(
                f"`use_views` names {key!r}, but the views of {views[names[0]][0].source} are "
                f"{', '.join(names)}. Use those names, or indices from 0 to {len(names) - 1}."
            )
    first, *others = dict.fromkeys(keys[key] for key in options.use_views or names)
    stored = views[first] if options.stack else _with_nodata(views[first], options.nodata)
    return {first: stored} | {name: views[name] for name in others}


def _with_nodata(parts: list[Stored], nodata: float | None) -> list[Stored]:
    if nodata is None:
        return parts
    return [
        replace(p, nodata=nodata_value(nodata, p.dtype) if isinstance(p, Raster) else nodata)
        for p in parts
    ]
