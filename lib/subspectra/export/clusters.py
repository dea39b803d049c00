"""Tables about the clusters: sizes, mean spectra and unusual spots."""

from pathlib import Path

import numpy as np

from subspectra.dataset import Dataset
from subspectra.export.tables import write_table
from subspectra.review.legend import Legend
from subspectra.stages.describe import Profiles

SQUARE_METRES_PER_HECTARE = 10_000


def write_cluster_tables(
    folder: Path, data: Dataset, legend: Legend, profiles: Profiles
) -> list[Path]:
    entries, area = legend.entries, pixel_hectares(data)
    wavelengths = profiles.wavelengths_nm
    spots = profiles.oddities.spots
    tables = {
        "clusters.csv": {
            "cluster": [entry.number for entry in entries],
            "name": [entry.name for entry in entries],
            "colour": [entry.colour for entry in entries],
            "origin": [entry.origin for entry in entries],
            "n_samples": profiles.sizes,
            "share": (profiles.sizes / profiles.sizes.sum()).round(6),
            "hectares": [area and round(area * size, 4) for size in profiles.sizes],
        },
        "spots.csv": {
            "distance": [round(spot.distance, 3) for spot in spots],
            "n_samples": [spot.n_samples for spot in spots],
            "cluster": [spot.label for spot in spots],
        },
    }
    if data.grids:
        places = ("tile", "row", "col", "x", "y")
        tables["spots.csv"] |= {key: [getattr(spot, key) for spot in spots] for key in places}
    else:
        names = data.sample_ids or range(data.n_samples)
        tables["spots.csv"]["sample"] = [names[spot.sample] for spot in spots]
    for name, columns in tables.items():
        write_table(folder / name, list(columns), zip(*columns.values(), strict=True))
    write_table(
        folder / "spectra.csv",
        ["band", "wavelength_nm", *(entry.name for entry in entries)],
        (
            [band, None if wavelengths is None else wavelengths[place], *means.astype(np.float32)]
            for place, (band, means) in enumerate(
                zip(profiles.bands, profiles.means.T, strict=True)
            )
        ),
    )
    return [folder / name for name in (*tables, "spectra.csv")]


def pixel_hectares(data: Dataset) -> float | None:
    """A pixel's area on the map, if all have the same in a projected CRS."""
    tiles = [tile for grid in data.grids for tile in grid.tiles]
    areas = []
    for tile in tiles:
        from rasterio.crs import CRS

        if not (tile.transform and tile.crs and (crs := CRS.from_wkt(tile.crs)).is_projected):
            return None
        a, b, _, d, e, _ = tile.transform[:6]
        areas.append(abs(a * e - b * d) * crs.linear_units_factor[1] ** 2)
    return areas[0] / SQUARE_METRES_PER_HECTARE if areas and np.allclose(areas, areas[0]) else None
