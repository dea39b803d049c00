"""A cached look at input files: their headers and their fingerprints."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from subspectra.files import write_text
from subspectra.keys import digest
from subspectra.keys.code import code_key
from subspectra.keys.files import fingerprints_of, stamps_of
from subspectra.readers.options import DataOptions
from subspectra.readers.sources import data_paths, expand, truth_paths


def look_at(options: DataOptions, memo_folder: Path) -> dict[str, Any]:
    """The reader's header, with fingerprints of the files under "data" and "truth".

    It is remembered until a file changes, so that planning a rerun opens none of them.
    """
    data, truth = data_paths(options), truth_paths(options)
    name = digest(options.model_dump(), data, truth, code_key("subspectra.readers.load"))
    memo = memo_folder / f"{name}.json"
    with suppress(FileNotFoundError, ValueError):  # a power cut can leave it empty
        known = json.loads(memo.read_bytes())
        if known["stamps"] == stamps_of(map(Path, known["stamps"])):
            return known

    from subspectra.readers.load import look

    header = look(options)
    data = list(dict.fromkeys([*data, *(Path(f) for f in header.files if Path(f) not in truth)]))
    known = asdict(header) | {
        "stamps": stamps_of([*data, *truth]),
        "data": fingerprints_of(data),
        "truth": fingerprints_of(truth),
    }
    write_text(memo, json.dumps(known))
    return known


def fingerprints(sources: str | None) -> dict[str, str]:
    return fingerprints_of(source.path for source in expand(sources))
