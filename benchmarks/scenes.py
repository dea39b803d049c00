"""The public scenes that the benchmarks use, as they lie under a data folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from subspectra.dataset import Dataset, Truth
from subspectra.readers.load import read_dataset
from subspectra.readers.options import DataOptions
from subspectra.readers.truth import read_truth


@dataclass(frozen=True)
class Scene:
    data: str
    truth: str
    n_clusters: int
    options: dict[str, Any] = field(default_factory=dict)

    def load(self, root: Path) -> tuple[Dataset, Truth]:
        options = DataOptions(data=self.data, truth=self.truth, **self.options).rooted(root)
        return read_dataset(options), read_truth(options)

    def arrays(self, root: Path) -> tuple[np.ndarray, np.ndarray]:
        data, truth = self.load(root)
        shape = data.shapes[0]
        return np.asarray(data.first.values).reshape(*shape, -1), truth.labels.reshape(shape)


_PINES = "indian_pines/Indian_pines_corrected.npy", "indian_pines/Indian_pines_gt.npy"
_PAVIA = "paviau_140x80/UPavia_Subset.mat::paviaU"

SUITE = {
    "Salinas-A": Scene("salinas_a/SalinasA_corrected.mat", "salinas_a/SalinasA_gt.mat", 6),
    "Indian Pines crop": Scene(*_PINES, 4, {"window": {"rows": [30, 115], "cols": [24, 94]}}),
    "Indian Pines": Scene(*_PINES, 16),
    "Pavia crop": Scene(_PAVIA, f"{_PAVIA}_gt", 8),
    "Jasper Ridge": Scene("jasper_ridge/cube.npy", "jasper_ridge/truth.npy", 4),
    "MUUFL": Scene("muufl_90x90/cube.npy", "muufl_90x90/truth.npy", 8),
    "Salinas, 3 PCs": Scene("salinas_pca3/HSI-SaN-pca.mat", "salinas_pca3/Salinas_gt.mat", 16),
}
POTSDAM = Scene("enmap_potsdam/images/*.tif", "enmap_potsdam/labels/*.tif", 6)
