"""What completion inferred, as files: the pairing, and the views with their gaps filled in."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from subspectra.blocks import whole_grids
from subspectra.dataset import Dataset, Truth, View
from subspectra.export.tables import write_table
from subspectra.stages.complete import Completed, imputed, pairing, same_class_share


def completion_facts(ingest: Dataset, completed: Completed, truth: Truth | None) -> dict[str, Any]:
    return {
        "method": completed.completer.method,
        "n_imputed": {name: len(gaps.numbers) for name, gaps in completed.gaps.items()},
        "n_repaired": int(_repaired(ingest, completed).any(axis=1).sum()),
        "n_without_views": int((ingest.mask & ~completed.valid).sum()),
        "same_class_pairs": truth and same_class_share(ingest, completed, truth),
    }


def write_completion(folder: Path, ingest: Dataset, completed: Completed) -> list[Path]:
    data, flags = completed.physical(ingest), imputed(completed)
    changed = {
        name: (folder / "completed" / f"{place}-{_file_name(name)}", flags[:, place])
        for place, name in enumerate(data.views)
        if name in completed.gaps or name in completed.partners
    }
    if data.grids:
        return [p for name, own in changed.items() for p in _write_rasters(data.only(name), *own)]
    files = [_write_array(data.only(name), stem) for name, (stem, _) in changed.items()]
    return [_write_pairing(folder / "completion.csv", ingest, completed), *files]


def _file_name(view: str) -> str:
    return "".join(sign if sign.isalnum() else "_" for sign in view)[:100]


def _repaired(ingest: Dataset, completed: Completed) -> np.ndarray:
    return np.column_stack(
        [*replace(ingest, valid=completed.valid, presence=completed.presence).loose.values()]
    )


def _write_pairing(path: Path, ingest: Dataset, completed: Completed) -> Path:
    names = np.array(ingest.sample_ids or range(ingest.n_samples), object)
    rows = pairing(ingest, completed)
    kinds = [imputed(completed), rows < 0, _repaired(ingest, completed)]
    states = np.select(kinds, ["imputed", "none", "inferred"], "given")
    sources = np.where(rows >= 0, names[rows], "")
    header = [title for name in ingest.views for title in (name, f"{name} row")]
    cells = np.stack([states, sources], axis=2).reshape(len(rows), -1)
    write_table(path, ["sample", *header], np.column_stack([names, cells]).tolist())
    return path


def _write_array(view: Dataset, stem: Path) -> Path:
    stem.parent.mkdir(parents=True, exist_ok=True)
    shape = view.n_samples, view.n_features
    with (path := stem.with_suffix(".npy")).open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for values in view.scan(lambda b: np.where(b.valid.reshape(-1, 1), b.flat, np.nan)):
            file.write(values.astype("<f4").tobytes())
    return path


def _write_rasters(view: Dataset, stem: Path, flags: np.ndarray) -> list[Path]:
    from subspectra.export.geotiff import Layer, write_tile

    marked = replace(view, views={"values": view.first, "imputed": View(flags[:, None])})
    layers = [
        Layer("completed", 0, n_bands=view.n_features),
        Layer("imputed", view.n_features, "uint8", 255),
    ]
    files = []
    for grid, whole in zip(view.grids, whole_grids(view.shapes), strict=True):
        for tile in grid.tiles:
            paths = [stem / f"{tile.name}{suffix}.tif" for suffix in ("", "_imputed")]
            write_tile(marked, whole, tile, layers, paths)
            files += paths
    return files
