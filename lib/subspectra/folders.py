"""Where things lie under the output folder and in the cache."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folders:
    output: Path
    elsewhere: Path | None = None  # the cache, if it is not in the output folder

    @property
    def cache(self) -> Path:
        return self.elsewhere or self.output / "cache"

    @property
    def work(self) -> Path:
        """The workflow's own notes. Like the cache, they can be deleted."""
        return self.output / ".subspectra"

    @property
    def failures(self) -> Path:
        return self.work / "failures"

    @property
    def schedule(self) -> Path:
        """The frozen plan of the latest command, which jobs read instead of the config."""
        return self.work / "schedule.json"

    def store(self, stage: str, key: str) -> Path:
        return self.cache / stage / f"{key}.zarr"

    def pointer(self, rule: str, key: str) -> Path:
        """A rule's output. It is empty, because Snakemake deletes outputs before a job."""
        return self.work / "done" / rule / key

    def log(self, rule: str, key: str) -> Path:
        return self.work / "logs" / rule / f"{key}.log"

    def lock(self, name: str) -> Path:
        return self.work / "locks" / name


def beside_store(store: Path, kind: str) -> Path:
    """A store's `lock` or `checkpoints`."""
    return store.with_name(f".{store.stem}.{kind}")
