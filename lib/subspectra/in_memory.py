"""Running a chain of stages without a cache."""

from collections.abc import Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from subspectra.chain import Link
from subspectra.dataset import Dataset


class Records:
    """The records of one run's stages, each computed when it is first asked for."""

    def __init__(self, chain: Mapping[str, Link], known: Mapping[str, Any]) -> None:
        self.chain = chain
        self._records = dict(known)

    def __getitem__(self, stage: str) -> Any:
        """None for a stage that the run does not have."""
        if stage in self.chain and stage not in self._records:
            link = self.chain[stage]
            parents = {name: self[parent] for name, parent in link.parents.items()}
            record = resolve_name(f"subspectra.stages.{stage}:run")(**parents, **link.settings)
            if isinstance(getattr(record, "data", None), Dataset):
                record = replace(record, data=computed(record.data))
            self._records[stage] = record
        return self._records.get(stage)

    def changed(self, stage: str, **settings: Any) -> "Records":
        """The same run with other settings for one stage. The stages before it are kept."""
        earlier = list(self.chain)[: list(self.chain).index(stage)]
        link = Link(self.chain[stage].parents, {**self.chain[stage].settings, **settings})
        known = {name: record for name, record in self._records.items() if name in earlier}
        return Records({**self.chain, stage: link}, known)


def computed(data: Dataset) -> Dataset:
    """Compute what the workflow would store, so that no later stage computes it again."""
    views = {
        name: replace(view, values=np.asarray(view.values)) for name, view in data.views.items()
    }
    return replace(data, views=views)
