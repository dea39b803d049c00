"""Rasters as a dataset: tiles on grids, with further views and a mask."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from subspectra.blocks import Lazy, Span, split_rows
from subspectra.dataset import Dataset, View
from subspectra.errors import InputError, SettingsError
from subspectra.readers.bands import BandChoice
from subspectra.readers.layout import arrange, as_grids, size_of
from subspectra.readers.options import Bands, DataOptions
from subspectra.readers.pairing import maps_on, on_tiles
from subspectra.readers.raster import Raster, shape_text


class Scene:
    """Checks all that headers can tell when it is made, and reads pixels only on request."""

    kind = "scene"

    def __init__(self, views: dict[str, list[Raster]], options: DataOptions) -> None:
        self.stored = views
        (first, self.tiles), *others = views.items()
        self.mosaics = arrange(self.tiles, options.window)
        self.shapes = [size_of(mosaic) for mosaic in self.mosaics]
        self.n_samples = sum(map(prod, self.shapes))
        for rasters in views.values():
            _check_same_bands(rasters)
        placed: dict[str, Sequence[Raster | None]] = {first: self.tiles}
        placed |= {name: on_tiles(self.tiles, rasters, False) for name, rasters in others}
        self.views = {name: _in_one_unit(rasters) for name, rasters in placed.items()}
        self.choices = {
            name: BandChoice(
                next(filter(None, rasters)),
                options.bands if name == first else Bands(),
                [band for raster in views[name] for band in raster.bad_bands],
            )
            for name, rasters in self.views.items()
        }
        self.masks = maps_on(self.tiles, options.mask, options, "mask") if options.mask else None
        if options.paired or isinstance(options.presence, str):
            raise SettingsError(
                "A scene's views are paired by position. Remove `paired`, and give `presence` as "
                "a raster or polygons for each view that has holes, such as {lidar: flown.tif}."
            )
        self.presence = {
            name: maps_on(self.tiles, sources, options, "mask")
            for name, sources in (options.presence or {}).items()
            if name in views
        }
        self.notes = [note for of in views.values() for raster in of for note in raster.notes]
        self.notes += [
            f"View {name} was resampled to the grid of {first}."
            for name, rasters in others
            if any(raster and raster not in rasters for raster in placed[name])
        ]

    def dataset(self, with_masks: bool = True) -> Dataset:
        data = Dataset(
            {name: self._view(name) for name in self.views},
            as_grids(self.mosaics, self.tiles),
            notes=tuple(dict.fromkeys(self.notes)),
        )
        if not with_masks:
            return data
        present = {name: self._has(name) for name in self.views}
        valid = np.logical_or.reduce([*present.values()])
        if self.masks:
            valid &= self._inside(self.masks)
        presence = {name: own for name, own in present.items() if (valid & ~own).any()}
        return replace(data, valid=None if valid.all() else valid, presence=presence)

    def painted(
        self, rasters: Sequence[Raster | None], paint: Callable[[Raster], object], dtype: type
    ) -> np.ndarray:
        """One value for each sample: what `paint` gives for each tile's raster, or else 0."""
        canvases: list[np.ndarray] = [np.zeros(shape, dtype) for shape in self.shapes]
        for canvas, mosaic in zip(canvases, self.mosaics, strict=True):
            for piece in mosaic:
                if raster := rasters[piece.number]:
                    values = paint(raster.cropped(piece.rows, piece.cols))
                    canvas[piece.top : piece.bottom, piece.left : piece.right] = values
        return np.concatenate([canvas.ravel() for canvas in canvases])

    def _view(self, name: str) -> View:
        rasters, choice = self.views[name], self.choices[name]
        dtype = np.result_type(*{raster.dtype for raster in rasters if raster})
        width, index = len(choice.kept), choice.index

        def read(span: Span) -> np.ndarray:
            block = np.zeros((*span.shape, width), dtype)
            for piece in self.mosaics[span.grid]:
                part = piece.within(slice(span.top, span.bottom), slice(0, span.cols))
                if part and (raster := rasters[part.number]):
                    values = raster.read(part.rows, part.cols)[..., index]
                    block[part.top : part.bottom, part.left : part.right] = values
            return block.reshape(-1, width)

        return choice.view(Lazy(width, dtype, read, split_rows(self.shapes, choice.n_stored)))

    def _has(self, name: str) -> np.ndarray:
        stored = self.painted(self.views[name], _has_data, bool)
        return stored & self._inside(self.presence[name]) if name in self.presence else stored

    def _inside(self, masks: Sequence[Raster | None]) -> np.ndarray:
        return self.painted(masks, lambda mask: single_band(mask) != 0, bool)


def single_band(raster: Raster) -> np.ndarray:
    """The stored values of a mask or truth, with 0 for no data."""
    unscaled = replace(raster, scale=None, offset=None).physical()
    return np.nan_to_num(unscaled.whole(unscaled.read)[..., 0], nan=0, posinf=0, neginf=0)


def stacked(rasters: list[Raster]) -> Raster:
    """Files of one or more bands each as one scene, on the grid of the finest."""
    base = max(rasters, key=lambda raster: prod(raster.size))
    parts = list(filter(None, _in_one_unit([on_tiles([base], [r], False)[0] for r in rasters])))
    if any(part.fetch_valid for part in parts):
        parts = [part.physical() for part in parts]
    starts = np.cumsum([0, *(part.n_bands for part in parts)]).tolist()

    def joined(key: str) -> np.ndarray | None:
        lists = [getattr(part, key) for part in parts]
        return None if any(values is None for values in lists) else np.concatenate(lists)

    return replace(
        base,
        shape=(*base.size, starts[-1]),
        fetch=lambda rows, cols: np.dstack([part.read(rows, cols) for part in parts]),
        fetch_valid=None,
        nodata=parts[0].nodata,
        wavelengths_nm=joined("wavelengths_nm"),
        scale=joined("scale"),
        offset=joined("offset"),
        bad_bands=tuple(at + b for at, p in zip(starts, parts, strict=False) for b in p.bad_bands),
        files=tuple(file for part in parts for file in part.files),
        notes=tuple(note for part in parts for note in part.notes),
    )


def _has_data(raster: Raster) -> np.ndarray | bool:
    return raster.whole(raster.fetch_valid) if raster.fetch_valid else True


def _in_one_unit(rasters: Sequence[Raster | None]) -> list[Raster | None]:
    """A view has one no-data value and scale, so files that differ in them are converted."""
    first, *others = filter(None, rasters)
    if all(other.calibrated_like(first) for other in others):
        return list(rasters)
    return [raster and raster.physical() for raster in rasters]


def _check_same_bands(rasters: list[Raster]) -> None:
    known = next((r for r in rasters if r.wavelengths_nm is not None), rasters[0])
    for raster in rasters:
        ours, theirs = known.wavelengths_nm, raster.wavelengths_nm
        if raster.n_bands != known.n_bands:
            found = f"{shape_text(known.shape)} and {shape_text(raster.shape)}"
        elif ours is not None and theirs is not None and _shifted(ours, theirs):
            band = abs(ours - theirs).argmax()
            found = f"band {band} is at {ours[band]:g} and {theirs[band]:g} nm"
        else:
            continue
        raise InputError(
            f"{known.source} and {raster.source} have different bands ({found}). Cluster them "
            "apart, or set `stack: true` if they are bands of one scene."
        )


def _shifted(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """A sensor's calibration drifts between flights, by far less than the step between bands."""
    step = np.median(abs(np.diff(ours))) if len(ours) > 1 else 0
    return bool(abs(ours - theirs).max() > max(step / 4, 0.01))
