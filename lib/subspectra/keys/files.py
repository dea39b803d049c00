"""Fingerprints of files."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from subspectra.errors import InputError

MAX_HASHED_BYTES = 2**26


def fingerprints_of(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): _fingerprint(path) for path in paths}


def stamps_of(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): _stamp(path) for path in paths}


def check_unchanged(planned: Mapping[str, str]) -> None:
    """A result of other content must not be kept under the key of the planned one."""
    for name, found in fingerprints_of(map(Path, planned)).items():
        if found != planned[name]:
            raise InputError(f"{name} changed while its job waited or ran. Run the command again.")


def _stamp(path: Path) -> str:
    """A copy can keep its date and size, but no program can set the time of a file's change."""
    if not path.exists():
        return ""
    status = path.stat()
    return f"{status.st_size} bytes, modified {status.st_mtime_ns}, changed {status.st_ctime_ns}"


def _fingerprint(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MAX_HASHED_BYTES:
        return _stamp(path)
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
