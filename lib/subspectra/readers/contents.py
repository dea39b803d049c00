"""What the variables of a container are: a scene, views, pictures, a map or labels."""

import re
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from subspectra.errors import InputError
from subspectra.readers.classes import stands_out_as_classes, unclear_column
from subspectra.readers.cubes import as_raster, band_facts, dense, is_on_map
from subspectra.readers.matrix import Labels, Matrix
from subspectra.readers.options import DataOptions
from subspectra.readers.raster import Raster, shape_text
from subspectra.readers.sources import natural_key
from subspectra.readers.variables import Container, Variable, preferring

_PRESENCE_NAMES = ("ind", "index", "mask", "presence")
_MAX_VALUES = 2**36


def data_in(container: Container, options: DataOptions, on_grid: bool) -> Raster | list[Matrix]:
    """`on_grid` says that the data belongs to a scene, where a 2-D array is a single band."""
    options = _with_stated_shape(container, options)
    numeric = [v for v in container.offered() if v.is_numeric and v.size]
    # NEON files keep quality pictures and other cubes under Metadata.
    numeric = preferring(numeric, lambda v: "/Metadata/" not in v.name)
    cubes = [v for v in numeric if v.rank >= 3]
    cubes = cubes or [v for v in numeric if len(v.shape) == 3 and v.rank == 2]
    if cubes:
        cube = container.only(cubes, "the data")
        image_shape = options.image_shape or container.image_shape
        if image_shape or (cube.rank == 4 and not on_grid):
            return [_pictures(container, cube, image_shape)]
        return as_raster(container, cube, options)
    matrices = preferring(numeric, lambda v: v.rank == 2)
    if options.shape:
        pixels = prod(options.shape)
        fitting = preferring(matrices, lambda v: pixels in (*v.shape, v.size))
        return as_raster(container, container.only(fitting, "the scene"), options)
    matrices = preferring(matrices, lambda v: not v.is_named_as_labels)
    matrices = preferring(matrices, lambda v: v.name.lower() not in _PRESENCE_NAMES)
    matrices.sort(key=lambda v: natural_key(Path(v.name)))
    # The members of a cell, and numbered variables, are views of the same samples, or bands.
    are_maps = all(is_on_map(v) for v in matrices)
    if len({re.sub(r"\d+$", "#", v.name) for v in matrices}) != 1 or (on_grid and not are_maps):
        container.only(matrices, "the data")
    if on_grid or are_maps:
        return as_raster(container, _as_bands(container, matrices), options)
    return _views(container, matrices, options)


def map_in(container: Container, options: DataOptions, role: str) -> Raster:
    """The single band that is a scene's `truth` or `mask`."""
    maps = [v for v in container.offered() if v.is_numeric]
    pixels = prod(options.shape or [0])
    maps = preferring(maps, lambda v: v.rank == 2 or v.size == pixels)
    maps = preferring(maps, lambda v: v.size == pixels)
    maps = preferring(
        maps, lambda v: "mask" in v.name.lower() if role == "mask" else v.is_named_as_labels
    )
    chosen = container.only(maps, f"the {role}")
    band_axis = chosen.shape.index(1) if len(chosen.shape) == 3 and 1 in chosen.shape else 2
    return as_raster(container, chosen, options.model_copy(update={"band_axis": band_axis}))


def labels_in(container: Container, options: DataOptions) -> Labels:
    if (column := _label_column(container, options)) is not None:
        (matrix,) = container.variables
        return Labels(
            matrix.load()[column] if options.samples_in == "columns" else matrix.load()[:, column]
        )
    offered = [v for v in container.offered() if v.size > 1]
    candidates = [v for v in offered if v.rank == 1 or v.is_named_as_labels] or offered
    candidates = preferring(candidates, lambda v: v.is_named_as_labels)
    candidates = preferring(candidates, lambda v: v.rank == 1)
    vectors = [dense(v.load()) for v in candidates]
    if vectors and all(np.array_equal(vector, vectors[0]) for vector in vectors[1:]):
        candidates = candidates[:1]  # often the same labels are repeated for each view
    chosen, values = container.only(candidates, "the truth"), vectors[0]
    if chosen.rank == 1:
        return Labels(values.ravel())
    if values.ndim == 2:
        one_hot = values if len(values) >= values.shape[1] else values.T
        if np.isin(one_hot, (0, 1)).all() and (one_hot.sum(axis=1) <= 1).all():
            return Labels(np.where(one_hot.any(axis=1), one_hot.argmax(axis=1), np.nan))
    raise InputError(
        f"{container.source.path} holds {chosen}, which is not one label for each sample. "
        "Name the labels as FILE::NAME."
    )


def _as_bands(container: Container, maps: list[Variable]) -> Variable:
    """GDAL writes a NetCDF variable for each band."""
    first = maps[0]
    if len(maps) == 1:
        return first
    if len({(v.shape, v.dimensions, repr(band_facts(container, v, 1))) for v in maps}) > 1:
        container.only(maps, "the scene")
    return replace(
        first,
        shape=(*first.shape, len(maps)),
        part=lambda index: np.dstack([v.part(index[:2]) for v in maps]),
        dimensions=(*first.dimensions, "band"),
    )


def _with_stated_shape(container: Container, options: DataOptions) -> DataOptions:
    """Unmixing benchmarks store bands × pixels, with the scene's size in nRow and nCol."""
    sides = [v for name in ("nrow", "ncol") for v in container.find(name) if v.size == 1]
    if options.shape or len(sides) != 2:
        return options
    shape = tuple(int(side.load().item()) for side in sides)
    fits = any(prod(shape) in variable.shape for variable in container.offered())
    return options.model_copy(update={"shape": shape}) if fits else options


def _label_column(container: Container, options: DataOptions) -> int | None:
    """The column of classes, in a file that is nothing but one matrix."""
    column = options.table.label_column
    is_matrix = [(len(v.shape), v.rank) for v in container.variables] == [(2, 2)]
    return column if is_matrix and type(column) is int else None


def _without_labels(container: Container, view: Matrix, options: DataOptions) -> Matrix:
    rows, cols = view.shape
    if (column := _label_column(container, options)) is not None:
        if not -cols <= column < cols:
            raise InputError(f"{view.source} has {cols} columns. Correct `table.label_column`.")
        features = np.delete(np.arange(cols), column)
        return replace(view, shape=(rows, cols - 1), load=lambda: view.load()[:, features])
    if options.table.label_column is True and cols > 1 and not options.image_shape:
        values = view.load()
        if isinstance(values, np.ndarray) and stands_out_as_classes(values[:, -1], values[:, :-1]):
            raise unclear_column(view.source, cols - 1)
    return view


def _views(container: Container, variables: list[Variable], options: DataOptions) -> list[Matrix]:
    for variable in variables:
        if variable.size > _MAX_VALUES and variable.dtype:
            raise InputError(f"{container.source.path} claims {variable}. Export the file again.")
    flipped = _in_columns(container, variables, options)
    names = [v.name.replace("/", "_") for v in variables]
    if len(variables) == 1:
        names = [container.source.stem]
    for listed in container.variables:
        if not listed.is_numeric and "fea" in listed.name and listed.size == len(names) > 1:
            given = [str(name) for name in listed.load().ravel()]
            names = given if len(set(given)) == len(names) else names
    views = [_view(container, *parts) for parts in zip(variables, names, flipped, strict=True)]
    if len(container.variables) == 1:
        return [_without_labels(container, views[0], options)]
    return _with_absences(container, views)


def _view(container: Container, variable: Variable, name: str, flipped: bool) -> Matrix:
    rows, cols = _sides(variable)[:: -1 if flipped else 1]

    def load() -> Any:
        values = variable.load().reshape(_sides(variable))
        return values.T if flipped else values

    notes = (f"The samples of {variable} are its columns.",) if flipped else ()
    facts = band_facts(container, variable, cols)
    return Matrix(container.source, name, (rows, cols), load, notes=notes, **facts)


def _sides(variable: Variable) -> tuple[int, int]:
    return (
        (variable.size, 1) if variable.rank < 2 else (variable.shape[0], prod(variable.shape[1:]))
    )


def _in_columns(container: Container, views: list[Variable], options: DataOptions) -> list[bool]:
    """For each view, whether its samples are its columns."""
    if options.samples_in:
        return [options.samples_in == "columns" and view.rank == 2 for view in views]
    sides = [_sides(view) for view in views]
    counts = set.intersection(*map(set, sides))
    labelled = {v.size for v in container.variables if v.rank == 1 and v.is_named_as_labels}
    counts = counts & labelled or counts
    if options.image_shape and prod(options.image_shape) in sides[0]:
        counts = counts - {prod(options.image_shape)} or counts
    if len(counts) > 1 and (len(views) == 1 or container.source.suffix != ".mat"):
        counts = {sides[0][0]}  # the convention outside MATLAB
    listed = ", ".join(map(str, views))
    if not counts:
        raise InputError(
            f"The views in {container.source.path} differ in their number of samples: {listed}. "
            "Pick views of the same samples as FILE::NAME."
        )
    if len(counts) > 1:
        raise InputError(
            f"In {container.source.path}, the samples may be the rows or the columns of "
            f"{listed}. Set `samples_in` to rows or columns."
        )
    (count,) = counts
    # A square view lies the way that the others do.
    others = [rows != count for rows, cols in sides if rows != cols]
    return [rows != count if rows != cols else any(others) and all(others) for rows, cols in sides]


def _with_absences(container: Container, views: list[Matrix]) -> list[Matrix]:
    """Incomplete data sets fill absent rows with zeros, and flag them in a matrix of their own."""
    shape = (views[0].shape[0], len(views))
    found = [v for v in container.find(*_PRESENCE_NAMES) if v.shape in (shape, shape[::-1])]
    if not found or len(views) == 1 or not np.isin(flags := dense(found[0].load()), (0, 1)).all():
        return views

    def flagged(view: Matrix, present: np.ndarray) -> Matrix:
        note = f"{view.name} is absent for {(~present).sum()} samples, as `{found[0].name}` says."
        return view if present.all() else replace(view, present=present, notes=(*view.notes, note))

    presence = flags.T if flags.shape == shape else flags
    return [flagged(view, row > 0) for view, row in zip(views, presence, strict=True)]


def _pictures(container: Container, stack: Variable, wanted: tuple[int, ...] | None) -> Matrix:
    """Pictures are counted along the first axis or the last, with channels before or after."""
    axes = list(range(len(stack.shape)))
    first, last = [axes, [0, 2, 3, 1]][: len(axes) - 2], [[axes[-1], *axes[:-1]]]
    orders = last + first if container.source.suffix == ".mat" else first + last
    for order in orders:
        count, *picture = (stack.shape[axis] for axis in order)
        grey = picture[:2] if picture[2:] == [1] else picture
        if list(wanted or ()) in (picture, grey) or (not wanted and picture[-1] in (3, 4)):
            return Matrix(
                container.source,
                container.source.stem,
                (count, prod(picture)),
                lambda: stack.load().transpose(order).reshape(count, -1),  # noqa: B023
                image_shape=wanted or tuple(picture),
            )
    raise InputError(
        f"{container.source} is {shape_text(stack.shape)}, which is no scene and no stack of "
        f"{shape_text(wanted) if wanted else 'colour'} pictures. Set `image_shape` to the height, "
        "width and channels of one picture."
    )
