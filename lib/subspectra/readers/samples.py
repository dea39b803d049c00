"""Matrices as a dataset: views of the same samples, each perhaps in several files."""

from dataclasses import replace
from difflib import get_close_matches
from math import prod
from typing import Any

import numpy as np

from subspectra.dataset import Dataset, Values
from subspectra.errors import InputError, SettingsError
from subspectra.readers.bands import BandChoice
from subspectra.readers.cubes import dense, is_column_major
from subspectra.readers.flags import read_flags
from subspectra.readers.join import joined_by_id
from subspectra.readers.matrix import Matrix
from subspectra.readers.options import Bands, DataOptions, Sources, Table
from subspectra.readers.raster import numeric_dtype, shape_text
from subspectra.readers.sources import reading


class Samples:
    """Checks all that headers can tell when it is made, and loads values only on request."""

    def __init__(
        self, views: dict[str, list[Matrix]], options: DataOptions, stored_names: list[str]
    ) -> None:
        """`stored_names` are those of all views, also of any that `use_views` left out."""
        appended = {name: _appended(parts) for name, parts in views.items()}
        self.views = joined_by_id(appended, options.table)
        self.is_joined = self.views is not appended
        name, first = next(iter(self.views.items()))
        for key in ("window", "mask", "shape", "stack"):
            if getattr(options, key):
                raise SettingsError(
                    f"`{key}` needs a scene, but {_described(first)} has no grid. Remove `{key}`."
                )
        _check_named_columns([part for parts in views.values() for part in parts], options.table)
        self.n_samples = first.shape[0]
        self.ids = _check_same_samples(list(self.views.values()))
        self.views[name] = first = _as_pictures(first, options)
        self.choices = {
            key: BandChoice(view, options.bands if key == name else Bands())
            for key, view in self.views.items()
        }
        self.image_shape = None if self.choices[name].dropped else first.image_shape
        self.kind = "images" if self.image_shape else "views"
        self.notes = [note for view in self.views.values() for note in view.notes]
        self.presence = self._presence(options, stored_names)
        self.paired = self._column(options.paired, "paired", options) if options.paired else None

    def _presence(self, options: DataOptions, stored_names: list[str]) -> dict[str, np.ndarray]:
        given = options.presence or {}
        if isinstance(given, dict):
            said = {name: self._column(of, "presence", options) for name, of in given.items()}
        else:
            flags = read_flags(given, "presence", self.n_samples, self.ids, options.table)
            said = flags.by_view(stored_names, list(self.views), given)
        everyone = np.ones(self.n_samples, bool)
        presence = {
            name: said.get(name, everyone) & (everyone if view.present is None else view.present)
            for name, view in self.views.items()
        }
        return {name: own for name, own in presence.items() if not own.all()}

    def _column(self, sources: Sources, key: str, options: DataOptions) -> np.ndarray:
        return read_flags(sources, key, self.n_samples, self.ids, options.table).column(sources)

    def dataset(self) -> Dataset:
        views = {}
        for name, matrix in self.views.items():
            choice = self.choices[name]
            with reading(matrix.source):
                values = as_values(matrix.load(), matrix.source)
            views[name] = choice.view(values[:, choice.kept] if choice.dropped else values)
        notes = tuple(dict.fromkeys(self.notes))
        return Dataset(
            views,
            image_shape=self.image_shape,
            sample_ids=self.ids,
            notes=notes,
            presence=self.presence,
            paired=self.paired,
        )


def as_values(matrix: Any, source: object) -> Any:
    """A dense array in native byte order, or a CSR array."""
    dtype = numeric_dtype(matrix.dtype, source)
    if isinstance(matrix, np.ndarray):
        return np.asarray(matrix, dtype)
    from scipy.sparse import csr_array

    return csr_array(matrix, dtype=dtype)


def _described(matrix: Matrix) -> str:
    return f"{matrix.source} ({shape_text(matrix.shape)})"


def _appended(parts: list[Matrix]) -> Matrix:
    first = parts[0]
    for part in parts:
        facts = ("image_shape", "wavelengths_nm", "nodata", "scale", "offset", "columns")
        differing = [k for k in facts if not np.array_equal(getattr(part, k), getattr(first, k))]
        if part.shape[1] != first.shape[1] or differing:
            raise InputError(
                f"{_described(first)} and {_described(part)} have different features, so they are "
                "not parts of one data set. If they are views, list them under `views` or --view."
            )

    def load() -> Values:
        loaded = [part.load() for part in parts]
        if all(isinstance(values, np.ndarray) for values in loaded):
            return np.concatenate(loaded)
        from scipy.sparse import csr_array, vstack

        return vstack([csr_array(values) for values in loaded])

    ids = tuple(name for part in parts for name in part.ids or ())
    count = sum(part.shape[0] for part in parts)
    present = [np.ones(p.shape[0], bool) if p.present is None else p.present for p in parts]
    return replace(
        first,
        shape=(count, first.shape[1]),
        load=load if len(parts) > 1 else first.load,
        ids=ids if len(ids) == count else None,
        present=np.concatenate(present),
        notes=tuple(note for part in parts for note in part.notes),
    )


def _check_named_columns(matrices: list[Matrix], options: Table) -> None:
    titles = {title.lower(): title for matrix in matrices for title in matrix.titles}
    for name in (options.label_column, options.id_column, *options.ignore_columns):
        if titles and isinstance(name, str) and name.lower() not in titles:
            close = get_close_matches(name, titles.values(), n=1, cutoff=0.5)
            hint = f"Did you mean {close[0]!r}?" if close else "Check its spelling."
            raise SettingsError(
                f"`table` names column {name!r}, which {matrices[0].source} does not have. {hint}"
            )


def _check_same_samples(views: list[Matrix]) -> tuple[str, ...] | None:
    """Returns the samples' ids, if any view has them."""
    named = next((view for view in views if view.ids), views[0])
    for view in views:
        if view.shape[0] != named.shape[0]:
            raise InputError(
                f"{_described(named)} and {_described(view)} have different numbers of samples. "
                "Give each view a row for each sample, or name a `table.id_column` to join by; "
                "set `samples_in` if the samples are columns."
            )
        if view.ids and named.ids and view.ids != named.ids:
            ours, theirs = next(p for p in zip(named.ids, view.ids, strict=True) if p[0] != p[1])
            raise InputError(
                f"{named.source} has sample {ours!r} where {view.source} has {theirs!r}. "
                "List the same samples in the same order in every view, or name `table.id_column`."
            )
    return named.ids


def _as_pictures(matrix: Matrix, options: DataOptions) -> Matrix:
    shape = options.image_shape
    if shape is None or shape == matrix.image_shape:
        return matrix
    if matrix.image_shape or prod(shape) != matrix.shape[1]:
        raise SettingsError(
            f"`image_shape` is {shape_text(shape)}, but each sample of {matrix.source} is "
            f"{shape_text(matrix.image_shape or matrix.shape[1:])} values. Correct `image_shape`."
        )

    def by_rows() -> np.ndarray:
        return dense(matrix.load()).reshape(-1, *shape, order="F").reshape(matrix.shape)

    load = by_rows if is_column_major(matrix.source, options) else matrix.load
    return replace(matrix, load=load, image_shape=shape)
