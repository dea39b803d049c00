"""Fingerprints of input files, and a cached look at their headers."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from subspectra.files import write_text
from subspectra.keys import digest
from subspectra.keys.code import code_key
from subspectra.readers.options import DataOptions
from subspectra.readers.sources import data_paths, expand, truth_paths

MAX_HASHED_BYTES = 2**26


def look_at(options: DataOptions, memo_folder: Path) -> dict[str, Any]:
    """The reader's header, with fingerprints of the files under "data" and "truth".

    It is remembered until a file changes, so that planning a rerun opens none of them.
    """
    data, truth = data_paths(options), truth_paths(options)
    name = digest(options.model_dump(), data, truth, code_key("subspectra.readers.load"))
    memo = memo_folder / f"{name}.json"
    if memo.exists():
        known = json.loads(memo.read_bytes())
        if known["stamps"] == _stamps(map(Path, known["stamps"])):
            return known

    from subspectra.readers.load import look

    header = look(options)
    data = list(dict.fromkeys([*data, *(Path(f) for f in header.files if Path(f) not in truth)]))
    known = asdict(header) | {
        "stamps": _stamps([*data, *truth]),
        "data": {str(path): _fingerprint(path) for path in data},
        "truth": {str(path): _fingerprint(path) for path in truth},
    }
    write_text(memo, json.dumps(known))
    return known


def fingerprints(sources: str | None) -> dict[str, str]:
    return {str(source.path): _fingerprint(source.path) for source in expand(sources)}


def _stamps(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): _stamp(path) if path.exists() else "" for path in paths}


def _stamp(path: Path) -> str:
    """A copy can keep its date and size, but no program can set the time of a file's change."""
    status = path.stat()
    return f"{status.st_size} bytes, modified {status.st_mtime_ns}, changed {status.st_ctime_ns}"


def _fingerprint(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MAX_HASHED_BYTES:
        return _stamp(path)
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
