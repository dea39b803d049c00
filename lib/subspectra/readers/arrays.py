"""Arrays in memory as datasets and truth."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from subspectra.blocks import Lazy, Span, split_rows
from subspectra.dataset import Dataset, Grid, Tile, Truth, View
from subspectra.errors import InputError
from subspectra.readers.classes import numbered
from subspectra.readers.flags import Flags, as_flags
from subspectra.readers.raster import numeric_dtype, shape_text
from subspectra.readers.samples import as_values

_LABEL_COLUMNS = {"label", "labels", "class", "target", "truth", "gt"}


def as_dataset(data: Any) -> Dataset:
    """A rows × columns × bands array, an N × d matrix, or a list or dict of those as views."""
    if isinstance(data, Dataset):
        return data
    arrays = {name: _as_array(view, name) for name, view in _named_views(data).items()}
    cube = next((array for array in arrays.values() if array.ndim == 3), None)
    leading = {array.shape[: 1 if cube is None else 2] for array in arrays.values()}
    if len(leading) != 1:
        shapes = ", ".join(f"{name} is {shape_text(a.shape)}" for name, a in arrays.items())
        raise InputError(
            f"The views do not hold the same samples: {shapes or 'there are none'}. Give each "
            "one row for each sample, or the same rows and columns of a scene."
        )
    if cube is None:
        return Dataset({name: View(as_values(_filled(a), name)) for name, a in arrays.items()})
    rows, cols = cube.shape[:2]
    views = {name: View(_pixels(array, name)) for name, array in arrays.items()}
    return Dataset(views, (Grid(rows, cols, (Tile("scene", rows, cols),)),))


def with_flags(data: Dataset, presence: Any, paired: Any) -> Dataset:
    """`presence` has a flag for each sample and view, or flags by view. `paired` has one each."""
    names = list(data.views)

    def flags(given: Any, key: str) -> Flags:
        array = np.asarray(given)
        on_grid = len(data.grids) == 1 and array.shape[:2] == data.shapes[0]
        flat = array.reshape(data.n_samples, -1) if on_grid else array
        return Flags(as_flags(flat, data.n_samples, key), [])

    if isinstance(presence, Mapping):
        if unknown := set(presence) - set(names):
            raise InputError(f"presence names {min(unknown)!r}; the views are {', '.join(names)}.")
        said = {name: flags(of, "presence").column("presence") for name, of in presence.items()}
    else:
        said = (
            {} if presence is None else flags(presence, "presence").by_view(names, [], "presence")
        )
    said = {name: own & data.presence.get(name, True) for name, own in said.items()}
    data = replace(data, presence=data.presence | said)
    if paired is not None and data.grids:
        raise InputError("A scene's views are paired by position. Remove paired.")
    return (
        data if paired is None else replace(data, paired=flags(paired, "paired").column("paired"))
    )


def as_truth(array: Any, dataset: Dataset) -> Truth:
    """One label for each sample, or a map of them. On a grid, 0 is unlabelled."""
    if isinstance(array, Truth):
        _check_labels(array.labels.shape, dataset)
        return array
    values = np.asanyarray(array)
    _check_labels(values.shape, dataset)
    if np.ma.is_masked(values) and values.dtype.kind not in "biuf":
        values = np.ma.filled(values, "")
    return numbered(np.asarray(_filled(values)).ravel(), bool(dataset.grids), "The truth")


def _check_labels(shape: tuple[int, ...], dataset: Dataset) -> None:
    expected = dataset.shapes[0] if len(dataset.grids) == 1 else (dataset.n_samples,)
    sides = [[side for side in of if side != 1] for of in (shape, expected, [dataset.n_samples])]
    if sides[0] not in sides[1:]:
        raise InputError(
            f"The truth is {shape_text(shape)}, but the data needs {shape_text(expected)} labels. "
            "Give one label for each sample."
        )


def _named_views(data: Any) -> dict[str, Any]:
    if isinstance(data, Mapping) and not hasattr(data, "toarray"):
        return {str(name): view for name, view in data.items()}
    # A list of rows is one matrix, as in scikit-learn.
    if isinstance(data, list | tuple) and all(np.ndim(view) >= 2 for view in data):
        return {f"view_{number}": view for number, view in enumerate(data)}
    return {"data": data}


def _as_array(data: Any, name: str) -> Any:
    for column in map(str, getattr(data, "columns", ())):
        if column.lower() in _LABEL_COLUMNS:
            raise InputError(f"{name} has a column {column!r}. Drop the labels from the features.")
    array = data
    if not (isinstance(data, np.ndarray) or hasattr(data, "toarray")) or data.dtype == object:
        try:
            array = np.asarray(data)
            if array.dtype == object and hasattr(data, "columns"):  # a DataFrame with gaps
                array = data.to_numpy(float, na_value=np.nan)
            array = array.astype(float) if array.dtype == object else array
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{name} is not an array of numbers ({error}). Leave out its labels and ids."
            ) from error
    if array.ndim not in (2, 3) or 0 in array.shape:
        raise InputError(
            f"{name} has the shape {array.shape}. Give samples × features, or rows × columns × "
            "bands; `subspectra.read` reads files."
        )
    return array


def _filled(array: Any) -> Any:
    """Masked values become NaN."""
    if not np.ma.is_masked(array):
        return array
    return array.astype(np.result_type(array.dtype, np.float32)).filled(np.nan)


def _pixels(cube: np.ndarray, name: str) -> np.ndarray | Lazy:
    cube = cube if cube.ndim == 3 else cube[..., None]
    rows, cols, bands = cube.shape
    dtype = numeric_dtype(cube.dtype, name)
    if np.ma.is_masked(cube):
        dtype = np.result_type(dtype, np.float32)
    elif cube.flags.c_contiguous and cube.dtype == dtype:
        return np.asarray(cube).reshape(-1, bands)

    def read(span: Span) -> np.ndarray:
        return np.ascontiguousarray(_filled(cube[span.top : span.bottom]), dtype).reshape(-1, bands)

    return Lazy(bands, dtype, read, split_rows([(rows, cols)], bands))
