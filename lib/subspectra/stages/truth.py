"""Files → reference labels, kept apart from the data."""

from typing import Any

from subspectra.dataset import Truth
from subspectra.readers.options import DataOptions
from subspectra.readers.truth import read_truth


def run(options: dict[str, Any]) -> Truth:
    return read_truth(DataOptions(**options))
