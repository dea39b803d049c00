"""Running stages through the cache: each result is computed once, and kept under its key."""

import logging
import time
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from filelock import FileLock
from zarr.storage import LocalStore

from subspectra import checkpoints, inventory, store
from subspectra.folders import Folders, beside_store
from subspectra.keys.files import check_unchanged
from subspectra.memory import peak_mb

log = logging.getLogger(__name__)


class Cache:
    """`nodes` maps keys to a stage, its settings and its parents' keys, as the plan made them."""

    def __init__(self, folders: Folders, nodes: Mapping[str, Mapping[str, Any]]) -> None:
        self.folders = folders
        self.nodes = nodes

    def get(self, key: str) -> Any:
        return store.load(self.ensure(key))

    def costs(self, key: str) -> dict[str, dict[str, float]]:
        """The time and memory that a result and its ancestors took, when they were computed."""
        return store.attributes(self.ensure(key))["costs"]

    def ensure(self, key: str) -> Path:
        path = self.folders.store(self.nodes[key]["stage"], key)
        if not inventory.is_whole(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            # Another job that needs the same result waits here, and then finds it.
            with FileLock(beside_store(path, "lock")):
                if not inventory.is_whole(path):
                    self._compute(self.nodes[key], path)
        return path

    def _compute(self, node: Mapping[str, Any], path: Path) -> None:
        parents = {name: self.get(key) for name, key in node["parents"].items()}
        costs: dict[str, dict[str, float]] = {}
        for key in node["parents"].values():
            costs |= self.costs(key)
        log.info(node["stage"])
        run = resolve_name(f"subspectra.stages.{node['stage']}:run")
        if "implementation" in node["settings"]:
            resolve_name(node["settings"]["implementation"])  # imports are not the method's time
        started = time.perf_counter()
        resumable = checkpoints.kept_in(beside_store(path, "checkpoints"))
        with resumable, store.publishing(path) as group:
            store.write(group, run(**parents, **node["settings"]))
            cost = {"seconds": time.perf_counter() - started, "peak_mb": peak_mb()}
            group.attrs["costs"] = costs | {node["stage"]: cost}
            check_unchanged(node.get("inputs", {}))
            assert isinstance(group.store, LocalStore)
            inventory.take(group.store.root)
