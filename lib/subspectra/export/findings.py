"""What is known of any labelling, whether it was fitted or a model was applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from subspectra.dataset import Dataset
from subspectra.export.clusters import Portrait, portraits_of
from subspectra.export.maps import map_layers
from subspectra.export.options import Presentation
from subspectra.readers.options import Table
from subspectra.report.backdrop import Backdrop
from subspectra.report.cluster_charts import spectra_chart
from subspectra.report.exhibits import Exhibits
from subspectra.report.sheets import contact_sheet
from subspectra.stages.assign import Assigned
from subspectra.stages.clean import Cleaned
from subspectra.stages.describe import Profiles


@dataclass(frozen=True)
class Findings:
    settings: Presentation
    assigned: Assigned
    profiles: Profiles
    backdrop: Backdrop | None
    portraits: Sequence[Portrait]
    exhibits: Exhibits
    facts: dict[str, Any]  # for `run.json`

    @classmethod
    def of(
        cls,
        dataset_settings: dict[str, Any],
        ingest: Dataset,
        clean: Cleaned,
        assigned: Assigned,
        profiles: Profiles,
        backdrop: Backdrop | None,
    ) -> "Findings":
        own = {k: v for k, v in dataset_settings.items() if k in Presentation.model_fields}
        settings, legend = Presentation(**own), assigned.legend
        # The dataset's delimiter and decimal mark describe its own tables, not the library.
        table = Table(encoding=Table(**dataset_settings.get("table", {})).encoding)
        n_stored = next(iter(clean.recipe.bands.values())).n_stored
        portraits = portraits_of(
            assigned.data, legend, profiles, settings.spectral_library, table, n_stored
        )
        exhibits = Exhibits(layers=map_layers(backdrop, assigned) if backdrop else [])
        exhibits.add(spectra_chart(profiles, portraits, ingest.kind))
        if ingest.kind == "images":
            exhibits.arrays["sheet"] = contact_sheet(ingest, assigned)
        facts = {
            "data": _outline(ingest, clean),
            "n_samples": int(profiles.sizes.sum()),
            "n_clusters": len(legend.clusters),
            "unfamiliar_share": round(profiles.oddities.unfamiliar_share, 6),
        }
        return cls(settings, assigned, profiles, backdrop, portraits, exhibits, facts)


def _outline(ingest: Dataset, clean: Cleaned) -> dict[str, Any]:
    """The data as it was read, and how much of it was used."""
    tiles = [tile for grid in ingest.grids for tile in grid.tiles]
    views = {}
    for name, bands in clean.recipe.bands.items():
        known = bands.wavelengths_nm
        views[name] = {
            "n_stored": bands.n_stored,
            "n_used": len(bands.positions),
            "range_nm": None if known is None else [float(known.min()), float(known.max())],
            "dropped": bands.dropped,
        }
    shape = (tiles[0].rows, tiles[0].cols) if len(tiles) == 1 else ingest.image_shape
    return {
        "kind": ingest.kind,
        "shape": shape,
        "n_tiles": len(tiles),
        "n_read": sum(tile.rows * tile.cols for tile in tiles) or ingest.n_samples,
        "n_valid": int(np.count_nonzero(clean.valid)),
        "views": views,
    }
