"""What every format of samples without a grid is read into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from subspectra.readers.sources import Source


@dataclass(frozen=True, eq=False)
class Matrix:
    """One view's samples × features, not yet loaded."""

    source: Source
    name: str
    shape: tuple[int, int]
    load: Callable[[], Any]  # gives a dense or a sparse array
    ids: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None  # the names of the features
    titles: tuple[str, ...] = ()  # of all the columns of a table, features or not
    image_shape: tuple[int, ...] | None = None
    wavelengths_nm: np.ndarray | None = None
    nodata: float | None = None
    scale: np.ndarray | None = None
    offset: np.ndarray | None = None
    present: np.ndarray | None = None  # flags the samples that have this view
    is_library: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Labels:
    """One file's class for each sample, as numbers or text. NaN and "" are unlabelled."""

    values: np.ndarray
    ids: tuple[str, ...] | None = None
