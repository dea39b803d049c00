import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import sparse

from delivered import AWKWARD
from project import read_rows
from subspectra.export.figures import save_chart
from subspectra.report.cluster_charts import line_breaks
from subspectra.report.comparison import compare
from subspectra.report.method_charts import affinity_chart, history_charts, weights_chart
from subspectra.report.sweeps import sweep_charts


def test_lines_break_at_dropped_bands_gaps_and_overlaps():
    wavelengths = np.r_[400:700:10, 675:1000:10, 1400:1500:10]
    bands = np.delete(np.arange(len(wavelengths)), [5])
    pieces = np.split(wavelengths[bands], line_breaks(bands, wavelengths[bands]))
    assert [(piece[0], piece[-1]) for piece in pieces] == [
        (400, 440),
        (460, 690),
        (675, 995),
        (1400, 1490),
    ]
    assert not len(line_breaks(np.arange(4), np.array([480, 560, 660, 2200])))


def test_the_sorted_affinity_is_block_diagonal():
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1], [600, 200]))
    heat = affinity_chart(sparse.csr_array((labels[:, None] == labels) * 1.0), labels).heat
    assert heat.edges.tolist() == [0, 120, 160]
    blocks = np.repeat([0, 1], [120, 40])
    assert (heat.values == (blocks[:, None] == blocks)).all()


def test_histories_give_a_chart_for_each_phase():
    falling = np.geomspace(1, 1e-6, 2000).tolist()
    (solver,) = history_charts({"residual": falling})
    assert solver.log_y
    assert (solver.series[0].x[-1], solver.series[0].y[-1]) == (2000, falling[-1])
    charts = history_charts({"pre/train": {"loss": [3, 2]}, "fit": {"a": [1, -1e4], "b": []}})
    assert [(c.name, len(c.series), c.log_y) for c in charts] == [
        ("loss_pre_train", 1, False),
        ("loss_fit", 1, False),
    ]


def test_a_sweep_gives_a_sorted_curve_beside_its_baseline(output):
    seeds = [
        json.loads(path.read_text("utf-8")) | {"folder": str(path.parent)}
        for path in sorted((output / AWKWARD.dataset).glob("*/*/run.json"), reverse=True)
    ]
    accuracy = sweep_charts(compare(seeds, output)[0])[0]
    written = {row["run"]: row["oa"] for row in read_rows(output / "report-files/runs.csv")}
    assert accuracy.title == "Robustness: OA by simulate.missing"
    for series, run in zip(accuracy.series, ("damaged", "k-means baseline"), strict=True):
        assert series.x == [0.2, 0.4]
        expected = [float(written[f"{run}@simulate.missing={x}"]) for x in series.x]
        assert series.y == pytest.approx(expected, abs=1e-6)


def test_figures_keep_names_and_numbers_as_text(tmp_path):
    def texts(chart):
        save_chart(tmp_path / "chart.svg", chart)
        return set(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())

    assert set(AWKWARD.classes) <= texts(weights_chart(AWKWARD.classes, [0.5, 0.3, 0.2]))
    assert {"$a$", "0.01"} <= texts(*history_charts({"$a$": [1, 0.1, 1e-4]}))
