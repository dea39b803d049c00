"""The notes that jobs leave, from which the report learns why a run has no results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from subspectra.errors import SubspectraError
from subspectra.files import write_text
from subspectra.folders import Folders


@dataclass(frozen=True)
class Notes:
    """A job has `failed` if another try would end alike, and `stopped` if one may succeed."""

    folders: Folders

    def write(self, job: Sequence[str], kind: str, message: str) -> None:
        write_text(self._path(job, kind), message)

    def withdraw(self, job: Sequence[str]) -> None:
        self._path(job, "stopped").unlink(missing_ok=True)

    def failure_of(self, jobs: Iterable[Sequence[str]]) -> str | None:
        return _first(self._path(job, "failed") for job in jobs)

    def any_on(self, jobs: Iterable[Sequence[str]]) -> str | None:
        return _first(self._path(job, kind) for job in jobs for kind in ("failed", "stopped"))

    def _path(self, job: Sequence[str], kind: str) -> Path:
        return self.folders.failures / f"{'-'.join(job)}.{kind}"


def explain(error: Exception, log: Path) -> tuple[str, str]:
    """The kind of note that an error deserves, and its message."""
    if isinstance(error, SubspectraError):
        return "failed", str(error)
    text = " ".join(str(error).split())
    # PyTorch reports a lack of memory as a RuntimeError.
    if isinstance(error, MemoryError) or "allocate memory" in text or "out of memory" in text:
        return (
            "stopped",
            "Out of memory. Use a window, fewer --cores, or a lower features.max_exact.",
        )
    if isinstance(error, OSError):
        return "stopped", f"{text}. Check the disk's free space and the folder's permissions."
    return "failed", f"Unexpected {type(error).__name__}: {text}. The traceback is in {log}."


def _first(paths: Iterable[Path]) -> str | None:
    return next((path.read_text(encoding="utf-8") for path in paths if path.exists()), None)
