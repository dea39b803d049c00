import warnings

import numpy as np
import pytest
from rasterio.errors import NotGeoreferencedWarning


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def allow_no_georeferencing():
    """pytest discards the filter that the readers install."""
    warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


@pytest.fixture
def cube():
    """Rows, columns and bands all differ in number, so that no swap of axes goes unnoticed."""
    return np.random.default_rng(0).integers(1, 5000, (12, 10, 6)).astype("int16")


@pytest.fixture
def classes():
    return np.random.default_rng(1).choice([0, 1, 2, 5], (12, 10)).astype("uint8")
