"""Tables about the clusters: sizes, spectra, what they resemble, and unusual spots."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from subspectra.dataset import Dataset
from subspectra.export.likeness import Match, library_matches, twins
from subspectra.export.tables import write_table
from subspectra.readers.options import Table
from subspectra.review.legend import Entry, Legend
from subspectra.stages.describe import Profiles

SQUARE_METRES_PER_HECTARE = 10_000


@dataclass(frozen=True)
class Portrait:
    """One entry of the legend, as the tables and the report describe it."""

    entry: Entry
    n_samples: int
    share: float
    hectares: float | None
    most_like: Entry | None
    angle_deg: float | None
    matches: Sequence[Match]


def portraits_of(
    data: Dataset,
    legend: Legend,
    profiles: Profiles,
    library: str | None,
    table: Table,
    n_stored: int,
) -> list[Portrait]:
    matches: Sequence[Sequence[Match]] = [()] * len(legend.entries)
    if library:
        from subspectra.readers.library import read_libraries

        matches = library_matches(profiles, n_stored, read_libraries(library, table))
    area, sizes = pixel_hectares(data), profiles.sizes.tolist()
    nearest, total = twins(profiles.means, len(legend.clusters)), sum(sizes)
    return [
        Portrait(
            entry,
            size,
            round(size / total, 6),
            area and round(area * size, 4),
            legend.entries[twin.place] if twin else None,
            round(twin.angle_deg, 3) if twin and twin.angle_deg is not None else None,
            best,
        )
        for entry, size, twin, best in zip(legend.entries, sizes, nearest, matches, strict=True)
    ]


def write_cluster_tables(
    folder: Path, data: Dataset, portraits: Sequence[Portrait], profiles: Profiles
) -> list[Path]:
    entries = [portrait.entry for portrait in portraits]
    tables = {
        "clusters.csv": {
            "cluster": [entry.number for entry in entries],
            **_columns(entries, "name", "colour", "origin"),
            **_columns(portraits, "n_samples", "share", "hectares"),
            "most_like": [p.most_like and p.most_like.number for p in portraits],
            **_columns(portraits, "angle_deg"),
        },
        "spots.csv": spot_columns(data, profiles),
    }
    ranked = [(p.entry.number, *match) for p in portraits for match in enumerate(p.matches, 1)]
    if ranked:
        numbers, ranks, matches = zip(*ranked, strict=True)
        tables["matches.csv"] = {
            "cluster": numbers,
            "rank": ranks,
            **_columns(matches, "name"),
            "angle_deg": [round(match.angle_deg, 3) for match in matches],
            **_columns(matches, "n_bands"),
        }
    for name, columns in tables.items():
        write_table(folder / name, list(columns), zip(*columns.values(), strict=True))

    spectra = {"spectra.csv": profiles.means, "spectra_sd.csv": profiles.deviations}
    wavelengths = profiles.wavelengths_nm
    for name, values in spectra.items():
        write_table(
            folder / name,
            ["band", "wavelength_nm", *(entry.name for entry in entries)],
            (
                [band, None if wavelengths is None else wavelengths[at], *row.astype(np.float32)]
                for at, (band, row) in enumerate(zip(profiles.bands, values.T, strict=True))
            ),
        )
    return [folder / name for name in (*tables, *spectra)]


def spot_columns(data: Dataset, profiles: Profiles) -> dict[str, Sequence[Any]]:
    spots = profiles.oddities.spots
    columns: dict[str, Sequence[Any]] = {
        "distance": [round(spot.distance, 3) for spot in spots],
        **_columns(spots, "n_samples"),
        "cluster": [spot.label for spot in spots],
    }
    if data.grids:
        return columns | _columns(spots, "tile", "row", "col", "x", "y")
    names = data.sample_ids or range(data.n_samples)
    return columns | {"sample": [names[spot.sample] for spot in spots]}


def _columns(items: Sequence[object], *fields: str) -> dict[str, Sequence[Any]]:
    return {field: [getattr(item, field) for item in items] for field in fields}


def pixel_hectares(data: Dataset) -> float | None:
    """A pixel's area on the map, if all have the same in a projected CRS."""
    areas = []
    for tile in (tile for grid in data.grids for tile in grid.tiles):
        if not (tile.transform and (metres := metres_per_unit(tile.crs))):
            return None
        a, b, _, d, e, _ = tile.transform[:6]
        areas.append(abs(a * e - b * d) * metres**2)
    return areas[0] / SQUARE_METRES_PER_HECTARE if areas and np.allclose(areas, areas[0]) else None


def metres_per_unit(wkt: str | None) -> float | None:
    """None unless the CRS is projected."""
    from rasterio.crs import CRS

    return crs.linear_units_factor[1] if wkt and (crs := CRS.from_wkt(wkt)).is_projected else None
