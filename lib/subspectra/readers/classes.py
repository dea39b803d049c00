"""Stored class values as `Truth`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from subspectra.dataset import Truth
from subspectra.errors import InputError
from subspectra.readers.sources import natural_key


def numbered(
    values: np.ndarray,
    on_grid: bool,
    source: object,
    names: Mapping[int, str] | None = None,
    colours: Mapping[int, str] | None = None,
) -> Truth:
    """Number the classes that occur from 1. Only on a grid do 0 and below mean unlabelled."""
    if values.dtype.kind in "biuf":
        labelled = np.isfinite(values) & (values > 0 if on_grid else True)
        classes, codes = np.unique(values[labelled].astype(float), return_inverse=True)
        if len(fractions := classes[classes % 1 != 0]):
            raise InputError(
                f"{source} holds values such as {fractions[0]:g}, which are not class numbers. "
                "Give truth that has a whole number or a name for each class."
            )
        keys = classes.astype(int).tolist()
        titles = [(names or {}).get(key) or str(key) for key in keys]
    else:
        texts = np.array([_text(value) for value in values.tolist()])
        labelled, keys = texts != "", []
        titles = sorted(set(texts[labelled].tolist()), key=lambda text: natural_key(Path(text)))
        places = {title: place for place, title in enumerate(titles)}
        codes = np.array([places[text] for text in texts[labelled]], int)
    if not titles:
        raise InputError(f"{source} labels none of the samples. Check it, or leave out the truth.")
    labels = np.zeros(len(values), np.int32)
    labels[labelled] = codes + 1
    palette = tuple(colours[key] for key in keys if key in colours) if colours else ()
    return Truth(labels, tuple(titles), palette if len(palette) == len(titles) else None)


def _text(value: object) -> str:
    if value is None or str(value) in ("nan", "<NA>"):
        return ""
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
