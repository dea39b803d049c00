"""Running a chain of stages without a cache."""

from collections.abc import Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from subspectra.chain import Link, Outline, build_chain
from subspectra.dataset import Dataset, Truth
from subspectra.record import Record
from subspectra.settings import MethodSettings, Preparation
from subspectra.strict import checked


class Records:
    """The records of one run's stages, each computed when it is first asked for."""

    def __init__(
        self, data: Dataset, truth: Truth | None, settings: Mapping[str, Any], seed: int
    ) -> None:
        """`settings` has the keys of a run, and those of a dataset that are not about reading."""
        own = {key: value for key, value in settings.items() if key in Preparation.model_fields}
        rest = {key: value for key, value in settings.items() if key not in own}
        self.settings = checked(MethodSettings, rest)
        outline = Outline(bool(data.grids), data.n_samples, truth is not None)
        self.chain: dict[str, Link] = build_chain(
            outline, checked(Preparation, own), self.settings, seed
        )
        self._records: dict[str, Any] = {"ingest": data, "truth": truth}

    def __getitem__(self, stage: str) -> Any:
        """None for a stage that the run does not have."""
        if stage in self.chain and stage not in self._records:
            link = self.chain[stage]
            parents = {parent: self[parent] for parent in link.parents}
            run = resolve_name(f"subspectra.stages.{stage}:run")
            self._records[stage] = _computed(run(**parents, **link.settings))
        return self._records.get(stage)


def _computed(record: Any) -> Any:
    """Compute what the workflow would store, so that no later stage computes it again."""
    if isinstance(record, Dataset):
        views = {name: replace(v, values=np.asarray(v.values)) for name, v in record.views.items()}
        return replace(record, views=views)
    if isinstance(record, Record):
        datasets = {k: _computed(v) for k, v in vars(record).items() if isinstance(v, Dataset)}
        return replace(record, **datasets)  # type: ignore[type-var]
    return record
