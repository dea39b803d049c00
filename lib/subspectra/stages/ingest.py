"""Files → a dataset, in its stored type."""

from typing import Any

from subspectra.dataset import Dataset
from subspectra.readers.load import read_dataset
from subspectra.readers.options import DataOptions


def run(options: dict[str, Any]) -> Dataset:
    return read_dataset(DataOptions(**options))
