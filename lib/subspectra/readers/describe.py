"""What `subspectra inspect` shows: how a dataset is understood, and what is left out of it."""

from typing import Any

import numpy as np

from subspectra.blocks import Span
from subspectra.cleaning.coverage import Coverage
from subspectra.dataset import Dataset, Grid, View
from subspectra.errors import InputError
from subspectra.limits import BLOCK_VALUES
from subspectra.readers.assembly import assemble
from subspectra.readers.classes import numbered
from subspectra.readers.cubes import dense
from subspectra.readers.formats import open_labels
from subspectra.readers.options import DataOptions
from subspectra.readers.raster import shape_text
from subspectra.readers.samples import Samples
from subspectra.readers.scene import Scene, single_band
from subspectra.readers.sources import expand, reading
from subspectra.readers.tables import NoFeaturesError
from subspectra.readers.truth import truth_of
from subspectra.wording import as_ranges

SURVEYED_ROWS = 8
MAX_CLASSES = 255
_NO_DATA = "no data in the rows surveyed"


def describe(options: DataOptions) -> dict[str, Any]:
    """Plain JSON values. Of a scene, only a few rows are read."""
    try:
        data = assemble(options)
    except NoFeaturesError:
        return _label_table(options)
    facts: dict[str, Any] = {
        "kind": data.kind,
        "n_samples": data.n_samples,
        "views": [{"name": name, "n_features": c.n_stored} for name, c in data.choices.items()],
    }
    choice = next(iter(data.choices.values()))
    dropped, stored = dict(choice.dropped), choice.stored
    if isinstance(data, Scene):
        dataset = data.dataset(with_masks=False)
        facts |= _scene_facts(data, dataset) | _label_map(data)
        if len(empty := _empty_bands(dataset)):
            dropped[_NO_DATA] = tuple(empty.tolist())
        stored = data.tiles[0]
    else:
        facts |= {"image_shape": data.image_shape and list(data.image_shape)} | _not_samples(data)
    facts |= {
        "dropped_bands": sorted(band for bands in dropped.values() for band in bands),
        "dropped": {reason: list(bands) for reason, bands in dropped.items()},
        "nodata": stored.nodata,
        "scale": _compact(stored.scale),
        "offset": _compact(stored.offset),
        "wavelengths_nm": None if stored.wavelengths_nm is None else stored.wavelengths_nm.tolist(),
        "notes": list(dict.fromkeys(data.notes)),
    }
    if options.truth:
        facts["classes"] = list(truth_of(data, options).names)
    return facts


def format_description(facts: dict[str, Any]) -> str:
    views = ", ".join(f"{view['name']} ({view['n_features']})" for view in facts["views"])
    lines = [("Kind", facts.get("remark", facts["kind"])), ("Samples", f"{facts['n_samples']:,}")]
    if facts["kind"] == "scene":
        lines.append(("Rows × columns", ", ".join(map(shape_text, facts["grids"]))))
        if len(facts["tiles"]) > 1:
            lines.append(("Tiles", len(facts["tiles"])))
        lines.append(("Bands", f"{facts['bands']}, {facts['dtype']}"))
        lines.append(("CRS", facts["crs_name"] or "none"))
        if facts["bounds"]:
            lines.append(
                (
                    "Bounds",
                    "x {0:.10g} to {2:.10g}, y {1:.10g} to {3:.10g}".format(*facts["bounds"]),
                )
            )
    if facts.get("image_shape"):
        lines.append(("Pictures", shape_text(facts["image_shape"])))
    if views:
        lines.append(("Views", views))
    if wavelengths := facts.get("wavelengths_nm"):
        lines.append(("Wavelengths", f"{min(wavelengths):.1f} to {max(wavelengths):.1f} nm"))
    for title, key in (("No data", "nodata"), ("Scale", "scale"), ("Offset", "offset")):
        if (value := facts.get(key)) is not None:
            lines.append((title, "varies by band" if isinstance(value, list) else f"{value:g}"))
    for reason, bands in facts.get("dropped", {}).items():
        lines.append(("Dropped bands", f"{as_ranges(bands)} ({reason}; counted from 0)"))
    if classes := facts.get("classes"):
        lines.append(
            ("Classes", f"{len(classes)}: {', '.join(classes[:20])}{', …' * (len(classes) > 20)}")
        )
    lines += [("Note", note) for note in facts["notes"]]
    return "\n".join(f"{title:<16}{text}" for title, text in lines)


def _scene_facts(scene: Scene, dataset: Dataset) -> dict[str, Any]:
    tiles = [tile for grid in dataset.grids for tile in grid.tiles]
    first = tiles[0]
    placed = first.ground or first
    corners = [
        np.reshape(tile.transform, (2, 3)) @ (col, row, 1)
        for tile in tiles
        if tile.transform and tile.crs == first.crs
        for row in (0, tile.rows)
        for col in (0, tile.cols)
    ]
    crs, crs_name = _crs_texts(placed.crs) if placed.crs else (None, None)
    return {
        "n_samples": sum(tile.rows * tile.cols for tile in tiles),  # without a mosaic's gaps
        "rows": dataset.grids[0].rows,
        "cols": dataset.grids[0].cols,
        "bands": scene.tiles[0].n_bands,
        "dtype": scene.tiles[0].dtype.name,
        "grids": [list(shape) for shape in dataset.shapes],
        "tiles": [tile.name for tile in tiles],
        "crs": crs,
        "crs_name": f"{crs_name}, through a lookup table" if first.ground else crs_name,
        "transform": placed.transform and list(placed.transform),
        "bounds": [*np.min(corners, 0).tolist(), *np.max(corners, 0).tolist()] if corners else None,
    }


def _crs_texts(wkt: str) -> tuple[str, str]:
    """The EPSG code if there is one, or else the WKT; and a name for people."""
    from rasterio.crs import CRS

    code, name = CRS.from_wkt(wkt).to_epsg(), wkt.split('"')[1]
    return (f"EPSG:{code}", f"EPSG:{code} ({name})") if code else (wkt, name)


def _empty_bands(dataset: Dataset) -> np.ndarray:
    """The bands that cleaning would drop for want of data, judged by a few middle rows."""
    view, (rows, cols) = dataset.first, dataset.shapes[0]
    height = max(min(SURVEYED_ROWS, rows, BLOCK_VALUES // (cols * view.n_features)), 1)
    top = (rows - height) // 2
    span = Span(0, top, top + height, rows, cols, 0)
    sample = Dataset(
        {"sample": View(view.read(span), nodata=view.nodata)},
        (Grid(height, cols),),
    )
    if not Coverage.of(sample, np.arange(view.n_features)).n_present:
        return np.array([], int)
    return view.positions[Coverage.without_empty_columns(sample)[1]]


def _label_map(scene: Scene) -> dict[str, Any]:
    raster = scene.tiles[0]
    if raster.n_bands > 1 or len(scene.views) > 1:
        return {}
    rows, cols = raster.size
    part = raster.cropped(slice(0, min(rows, BLOCK_VALUES // cols + 1)), slice(0, cols))
    classes = _classes(single_band(part).ravel(), True, raster.class_names)
    remark = "one band of class numbers: truth or a mask, not a scene to cluster"
    return {"remark": remark, "classes": classes} if classes else {}


def _not_samples(samples: Samples) -> dict[str, Any]:
    matrix, *others = samples.views.values()
    if matrix.is_library:
        return {"remark": "a spectral library, not a scene: each spectrum is a sample"}
    if others or samples.image_shape or np.prod(matrix.shape) > BLOCK_VALUES:
        return {}
    with reading(matrix.source):
        values = dense(matrix.load())
    if matrix.shape[1] == 1:
        classes, remark = _classes(values.ravel(), False), "labels, not a scene: give it as truth"
    else:
        in_patches = len(values) > 1 and (values[1:] == values[:-1])[values[1:] > 0].sum()
        is_map = in_patches > 0.8 * (values[1:] > 0).sum()
        classes = _classes(values.ravel(), True) if is_map else None
        remark = (
            f"probably a {shape_text(matrix.shape)} map of classes: truth or a mask, not a scene"
        )
    return {"remark": remark, "classes": classes} if classes else {}


def _classes(
    values: np.ndarray, on_grid: bool, names: dict[int, str] | None = None
) -> list[str] | None:
    try:
        found = numbered(values, on_grid, "", names).names
    except InputError:  # fractions, or nothing but zeros
        return None
    return list(found) if len(found) <= min(MAX_CLASSES, len(values) / 2) else None


def _label_table(options: DataOptions) -> dict[str, Any]:
    source = expand(options.data or next(iter(options.views.values())))[0]
    truth = numbered(open_labels(source, options).values, False, source)
    return {
        "kind": "labels",
        "remark": "labels, not a scene: give it as truth",
        "n_samples": len(truth.labels),
        "views": [],
        "classes": list(truth.names),
        "notes": [],
    }


def _compact(per_band: np.ndarray | None) -> float | list[float] | None:
    if per_band is None:
        return None
    return per_band.tolist() if np.ptp(per_band) else float(per_band[0])
