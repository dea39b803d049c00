import re

import numpy as np

import subspectra
from project import ROOT
from subspectra.methods.registry import METHODS


def test_the_manuals_example_needs_one_module_and_one_line(tmp_path, monkeypatch):
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.S
    )
    imports = (
        "from subspectra.methods.contract import Fitted, Problem\n"
        "from subspectra.methods.declaration import Method\n"
        "from subspectra.strict import Strict\n"
    )
    (tmp_path / "slices.py").write_text(imports + example)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(METHODS, "slices", "slices:SLICES")

    samples = np.array([[0, 1], [1, 9], [2, 2], [3, 8]])
    assert subspectra.cluster(samples, 2, "slices", fit={"feature": 1}).labels.tolist() == [
        1,
        2,
        1,
        2,
    ]
    assert subspectra.Slices(2).fit_predict(samples).tolist() == [0, 0, 1, 1]
