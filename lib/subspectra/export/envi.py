"""ENVI classification files and spectral libraries."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from subspectra.export.palette import rgb
from subspectra.files import write_text
from subspectra.readers.envi import EnviHeader
from subspectra.review.legend import Entry, Legend
from subspectra.stages.describe import Profiles

DATA_TYPES = {"uint8": 1, "uint16": 12, "float32": 4}
MAP_FIELDS = ("map info", "projection info", "coordinate system string")
STRIP_ROWS = 256
MAX_SHIFT_IN_PIXELS = 0.01
# The format has no way to quote its own punctuation.
_LIST_SAFE = str.maketrans(",{}\n\r", ";()  ")


def write_classification(path: Path, geotiff: Path, legend: Legend) -> bool:
    """Copies a raster of labels. False if it has a position that ENVI's header cannot state."""
    import rasterio
    from rasterio.errors import NotGeoreferencedWarning

    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        with rasterio.open(geotiff) as source, path.open("wb") as file:
            for top in range(0, source.height, STRIP_ROWS):
                window = (top, min(top + STRIP_ROWS, source.height)), (0, source.width)
                labels = source.read(1, window=window)
                labels.astype(labels.dtype.newbyteorder("<")).tofile(file)
            shape, transform, crs = source.shape, source.transform, source.crs
    position = {} if transform.is_identity else _map_fields(transform, crs, shape)

    known = {entry.number: entry for entry in legend.entries}
    unused = Entry(0, "", "Unused", "#000000")
    classes = [known.get(value, unused) for value in range(1, max(known) + 1)]
    fields = {
        "data ignore value": 0,
        "band names": _listed(["labels"]),
        "classes": len(classes) + 1,
        "class names": _listed(["No data", *(entry.name for entry in classes)]),
        "class lookup": _listed([0, 0, 0, *(part for e in classes for part in rgb(e.colour))]),
    }
    _write_header(path, "ENVI Classification", shape, legend.dtype, fields | (position or {}))
    return position is not None


def write_library(path: Path, profiles: Profiles, entries: Sequence[Entry]) -> None:
    """The mean of each entry that has members."""
    filled = profiles.sizes > 0
    spectra = profiles.means[filled].astype("<f4")
    path.parent.mkdir(parents=True, exist_ok=True)
    spectra.tofile(path)
    known = profiles.wavelengths_nm is not None
    fields = {
        "wavelength units": "Nanometers" if known else "Index",
        "wavelength": _listed(np.asarray(profiles.wavelengths_nm if known else profiles.bands)),
        "spectra names": _listed(e.name for e, has in zip(entries, filled, strict=True) if has),
    }
    _write_header(path, "ENVI Spectral Library", spectra.shape, "float32", fields)


def header_of(path: Path) -> Path:
    return path.with_suffix(".hdr")


def _map_fields(transform: object, crs: object, shape: tuple[int, int]) -> dict[str, str] | None:
    """GDAL's wording of the position, if reading it back puts every corner in its place."""
    import rasterio

    with TemporaryDirectory() as scratch, rasterio.Env(GDAL_PAM_ENABLED="NO"):
        path = Path(scratch) / "position.img"
        rasterio.open(path, "w", "ENVI", 2, 2, 1, crs, transform, "uint8").close()
        with rasterio.open(path) as written:
            there_and_back = ~written.transform @ transform
        fields = EnviHeader(header_of(path)).fields
    corners = [(col, row) for row in (0, shape[0]) for col in (0, shape[1])]
    moved = [there_and_back @ corner for corner in corners]
    if not np.allclose(moved, corners, rtol=0, atol=MAX_SHIFT_IN_PIXELS):
        return None
    return {key: f"{{{fields[key]}}}" for key in MAP_FIELDS if key in fields}


def _write_header(
    path: Path, kind: str, shape: tuple[int, ...], dtype: str, more: Mapping[str, object]
) -> None:
    fields = {
        "description": "{Written by Subspectra}",
        "samples": shape[1],
        "lines": shape[0],
        "bands": 1,
        "header offset": 0,
        "file type": kind,
        "data type": DATA_TYPES[dtype],
        "interleave": "bsq",
        "byte order": 0,
        **more,
    }
    write_text(header_of(path), "ENVI\n" + "".join(f"{k} = {v}\n" for k, v in fields.items()))


def _listed(items: Iterable[object]) -> str:
    """Eight to a line, since GDAL limits a line's length."""
    texts = [str(item).translate(_LIST_SAFE).lstrip("; ") for item in items]
    lines = (", ".join(texts[start : start + 8]) for start in range(0, len(texts), 8))
    return "{\n " + ",\n ".join(lines) + "}"
