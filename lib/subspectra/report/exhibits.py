"""`exhibits.npz`: what the report shows of a run, so that it needs nothing but the run's folder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from subspectra.export.maps import MapLayer
from subspectra.report.charts import Chart, as_json
from subspectra.report.trust import Sampled

NAME = "exhibits.npz"


@dataclass
class Exhibits:
    layers: list[MapLayer] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)  # JSON values

    def add(self, *charts: Chart | None) -> None:
        self.charts += filter(None, charts)

    def save(self, folder: Path) -> Path:
        facts = self.facts | {
            "charts": {chart.name: as_json(chart) for chart in self.charts},
            "layers": [
                {key: value for key, value in vars(layer).items() if key != "places"}
                for layer in self.layers
            ],
        }
        arrays = self.arrays | {f"layer_{layer.name}": layer.places for layer in self.layers}
        arrays["facts"] = np.frombuffer(json.dumps(facts).encode(), np.uint8)
        # As np.savez_compressed, whose level takes seconds for a noisy map.
        with ZipFile(folder / NAME, "w", ZIP_DEFLATED, compresslevel=3) as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array)
        return folder / NAME


@dataclass(frozen=True)
class Stored:
    """Reads a part at a time, so that a batch's maps are never all in memory."""

    folder: Path

    def array(self, name: str) -> np.ndarray:
        with np.load(self.folder / NAME) as archive:
            return archive[name]

    def facts(self) -> dict[str, Any]:
        return json.loads(self.array("facts").tobytes())

    def sampled(self, name: str) -> Sampled:
        return Sampled(self.array("probe"), self.array(name))

    def packed_sizes(self, names: Sequence[str]) -> list[int]:
        with ZipFile(self.folder / NAME) as archive:
            return [archive.getinfo(f"{name}.npy").compress_size for name in names]
