import os
import shutil

import numpy as np
import pytest

from project import ROOT
from subspectra.config import anchored
from subspectra.keys import code, files
from subspectra.plan import Plan

ORDER = ["ingest", "clean", "reduce", "features", "graph", "fit", "cluster", "assign"]


def stage_keys(folder):
    config = {
        "datasets": {"a": {"data": "a.npy", "n_clusters": 2}},
        "runs": {"r": {"method": "egcsc"}},
    }
    code.code_key.cache_clear()
    (job,) = Plan(anchored(config, folder)).jobs["export"].values()
    return [job.task["stages"][stage] for stage in ORDER]


@pytest.mark.parametrize(
    ("module", "stage"),
    [
        ("readers/envi.py", "ingest"),
        ("cleaning/noise.py", "clean"),
        ("features/components.py", "reduce"),
        ("features/patches.py", "features"),
        ("methods/gcsc/solver.py", "fit"),
        ("partition/spectral.py", "cluster"),
        ("review/editing.py", "assign"),
    ],
)
def test_a_modules_edit_changes_the_keys_from_its_stage_onward(
    tmp_path, monkeypatch, module, stage
):
    np.save(tmp_path / "a.npy", np.ones((6, 6, 3)))
    before = stage_keys(tmp_path)
    edited = shutil.copy(ROOT / "lib" / "subspectra" / module, tmp_path / "edited.py")
    edited.write_bytes(edited.read_bytes() + b"EDITED = True\n")
    parse = code._parse
    monkeypatch.setattr(code, "_parse", lambda path: parse(edited if path.match(module) else path))
    changed = [old != new for old, new in zip(before, stage_keys(tmp_path), strict=True)]
    code.code_key.cache_clear()
    assert changed == [place >= ORDER.index(stage) for place in range(len(ORDER))]


@pytest.mark.parametrize("hashed_bytes", [10**6, 0], ids=["small file", "large file"])
def test_a_replacement_of_the_same_size_and_date_is_noticed(tmp_path, monkeypatch, hashed_bytes):
    monkeypatch.setattr(files, "MAX_HASHED_BYTES", hashed_bytes)
    keys = []
    for value in (1, 2):
        np.save(tmp_path / "a.npy", np.full((6, 6, 3), value))
        os.utime(tmp_path / "a.npy", (1e9, 1e9))
        keys.append(stage_keys(tmp_path)[0])
    assert keys[0] != keys[1]
