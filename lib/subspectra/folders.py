"""Where things lie under the output folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folders:
    output: Path

    @property
    def work(self) -> Path:
        """The workflow's own notes. Like the cache, they can be deleted."""
        return self.output / ".subspectra"

    @property
    def failures(self) -> Path:
        return self.work / "failures"

    def store(self, stage: str, key: str) -> Path:
        return self.output / "cache" / stage / f"{key}.zarr"

    def pointer(self, rule: str, key: str) -> Path:
        """A rule's output. It is empty, because Snakemake deletes outputs before a job."""
        return self.work / "done" / rule / key

    def log(self, rule: str, key: str) -> Path:
        return self.work / "logs" / rule / f"{key}.log"

    def failure_messages(self) -> list[str]:
        """What the jobs of the last attempt said as they failed, each message once."""
        notes = sorted(self.failures.glob("*.txt"))
        return list(dict.fromkeys(note.read_text(encoding="utf-8") for note in notes))
