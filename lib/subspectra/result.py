"""What the Python interface returns."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from subspectra.chain import last_to_label
from subspectra.in_memory import Records
from subspectra.partition.nearest import CONFIDENCE, LABEL
from subspectra.review.edits_file import Edit, read_edits
from subspectra.review.legend import Entry
from subspectra.review.typicality import DISTANCE
from subspectra.stages.assign import Assigned
from subspectra.stages.complete import imputed, pairing
from subspectra.strict import checked

if TYPE_CHECKING:
    from subspectra.metrics import Scores
    from subspectra.model import Model
    from subspectra.review.spots import Spot


@dataclass(frozen=True, eq=False)
class Labelling:
    """Labels for some data. What costs a further pass over it is computed on first use.

    Per-sample arrays are rows × columns for a scene, and a dict of those for several tiles.
    """

    _records: Records

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.n_clusters} clusters>"

    @cached_property
    def labels(self) -> Any:
        """Cluster numbers from 1. No-data is 0."""
        return _column(self._assigned, LABEL, np.int32)

    @cached_property
    def confidence(self) -> Any:
        """From 0 to 1. It ranks samples, and is not a probability."""
        return _column(self._assigned, CONFIDENCE, np.float32)

    @cached_property
    def distance(self) -> Any:
        """How unlike its cluster each sample is. 99% of the fitted samples lie within 1."""
        return _column(self._records["distance"], DISTANCE, np.float32)

    @property
    def n_clusters(self) -> int:
        return len(self._assigned.legend.clusters)

    @property
    def legend(self) -> tuple[Entry, ...]:
        """The number, name and colour of each label."""
        return self._assigned.legend.entries

    @property
    def spectra(self) -> np.ndarray:
        """The mean spectrum of each entry of the legend."""
        return self._records["describe"].means

    @property
    def spots(self) -> "tuple[Spot, ...]":
        """The most unusual places, the strangest first."""
        return self._records["describe"].oddities.spots

    @property
    def unfamiliar_share(self) -> float:
        """The share of samples beyond distance 1."""
        return self._records["describe"].oddities.unfamiliar_share

    @property
    def dropped_bands(self) -> dict[str, tuple[int, ...]]:
        """The first view's bands that were left out, by reason."""
        return next(iter(self._records["clean"].recipe.bands.values())).dropped

    @cached_property
    def views(self) -> dict[str, np.ndarray]:
        """Each view as samples × features, cleaned, paired and with its gaps filled in."""
        data = self._records["clean"].physical(self._records["ingest"])
        return {name: np.asarray(view.values) for name, view in data.views.items()}

    @property
    def imputed(self) -> np.ndarray:
        """Samples × views: flags those that were filled in."""
        return imputed(self._records["clean"])

    @property
    def pairing(self) -> np.ndarray:
        """Samples × views: the row of the input that each was taken from, or -1 for none."""
        return pairing(self._records["ingest"], self._records["clean"])

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed, left out or done besides clustering."""
        return self._assigned.data.notes

    @property
    def _assigned(self) -> Assigned:
        return self._records["distance"]


@dataclass(frozen=True, eq=False, repr=False)
class Result(Labelling):
    """A clustering."""

    method: str

    @property
    def form(self) -> str:
        """`exact`, or the name of the approximation that the data's size called for."""
        return self._records["cluster"].form

    @property
    def details(self) -> dict[str, Any]:
        """What the method reports of its fit, such as view weights."""
        return self._records["cluster"].details

    @property
    def k_scores(self) -> dict[int, float]:
        """The evidence for `n_clusters="auto"`: higher is better."""
        return choice.scores if (choice := self._records["choose_k"]) else {}

    @property
    def scores(self) -> "Scores | None":
        return self._records["evaluate"]

    @property
    def model(self) -> "Model":
        from subspectra.model import Model

        return Model.of(self.method, self._records.__getitem__)

    def edited(self, edits: Mapping[int | str, Mapping[str, Any]] | str | os.PathLike) -> "Result":
        """The same clustering with other edits: `{2: {"name": "Water"}, 3: {"merge_into": 2}}`.

        The path of a CSV of edits will do too. Nothing is fitted again.
        """
        if isinstance(edits, Mapping):
            rows = [checked(Edit, {"cluster": c, **row}).model_dump() for c, row in edits.items()]
        else:
            rows = read_edits(Path(edits))
        by_identity = {self._records["cluster"].identity: rows}
        return Result(self._records.changed("assign", edits=by_identity), self.method)

    def __post_init__(self) -> None:
        self._records[last_to_label(self._records.chain)]  # so that errors come at once

    @property
    def _assigned(self) -> Assigned:
        return self._records[last_to_label(self._records.chain)]


def _column(assigned: Assigned, column: int, dtype: type) -> np.ndarray | dict[str, np.ndarray]:
    flat: np.ndarray = np.asarray(assigned.data.first.values)[:, column].astype(dtype)
    if not assigned.data.grids:
        return flat
    tiles = assigned.data.on_tiles(flat)
    return next(iter(tiles.values())) if len(tiles) == 1 else tiles
