"""Batches: many datasets from a glob or a sample sheet."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    """One dataset of a batch, as the user gave it."""

    place: str  # for messages
    name: str  # empty if the user gave none
    changes: dict[str, Any]  # dotted dataset and run keys
