"""What the numbers on a map mean."""

import numpy as np

from subspectra.record import Record


class Entry(Record):
    number: int
    origin: str  # what the edits call it: "3", or "3b" for a part of cluster 3
    name: str
    colour: str


class Legend(Record):
    clusters: tuple[Entry, ...]  # ascending; merging leaves gaps in the numbers
    has_unclassified: bool = False

    @property
    def dtype(self) -> str:
        return "uint8" if self.clusters[-1].number < 255 else "uint16"

    @property
    def unclassified(self) -> Entry:
        return Entry(int(np.iinfo(self.dtype).max), "", "Unclassified", "#000000")

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (*self.clusters, self.unclassified) if self.has_unclassified else self.clusters

    @property
    def colours(self) -> dict[int, str]:
        return {entry.number: entry.colour for entry in self.entries}

    def places(self, labels: np.ndarray) -> np.ndarray:
        """Each label's place among the entries, from 1. No-data stays 0."""
        lookup = np.zeros(self.entries[-1].number + 1, np.int32)
        lookup[[entry.number for entry in self.entries]] = np.arange(1, len(self.entries) + 1)
        return lookup[labels.astype(np.intp)]
