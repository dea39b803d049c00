import json
import os
import shutil
import subprocess

import numpy as np
import pytest

import subspectra
from delivered import AWKWARD
from planted import read_band
from project import read_rows
from subspectra.export.latex import escaped


@pytest.fixture(scope="module")
def runs(output):
    return {
        (row["dataset"], row["run"]): row for row in read_rows(output / "report-files/runs.csv")
    }


def test_a_row_sums_up_its_seeds(output, runs):
    seeds = [row for row in read_rows(output / "summary.csv") if row["run"].endswith("=0.4")]
    row, accuracy = runs[seeds[0]["dataset"], seeds[0]["run"]], [float(s["oa"]) for s in seeds]
    assert len(seeds) == int(row["n_seeds"]) == 2
    assert float(row["oa"]) == pytest.approx(np.mean(accuracy), abs=1e-6)
    assert float(row["oa_sd"]) == pytest.approx(np.std(accuracy), abs=1e-6)
    labels = [[sample["cluster"] for sample in read_rows(output / s["labels"])] for s in seeds]
    assert float(row["stability"]) == pytest.approx(subspectra.score(*labels).ari, abs=1e-6)


def test_coherence_is_that_of_the_map(output, runs):
    labels = read_band(output / "scene/auto/seed-0/labels.tif")
    same = np.r_[(labels[1:] == labels[:-1]).ravel(), (labels[:, 1:] == labels[:, :-1]).ravel()]
    expected = (same.mean() - 1 / 3) / (2 / 3)
    assert float(runs["scene", "auto"]["coherence"]) == pytest.approx(expected, abs=0.03)


def test_every_run_has_a_baseline_on_equal_terms_and_the_summary_has_none(output, runs):
    added = sorted(key for key in runs if key[1].startswith("k-means baseline"))
    assert [run.removeprefix("k-means baseline") for _, run in added] == [
        *("", "@simulate.missing=0.2", "@simulate.missing=0.4"),
        "",  # pictures
        "",  # the scene, whose k-means run saw only labelled pixels
    ]
    assert float(runs["scene", "k-means baseline"]["oa"]) > 0.95
    assert {key: row["used_truth"] for key, row in runs.items() if row["used_truth"]} == {
        ("scene", "cheat"): "labelled_only"
    }
    assert len(read_rows(output / "summary.csv")) == 2 * (len(runs) - len(added))


def test_no_cell_is_a_formula(output):
    cells = {
        cell
        for path in output.rglob("*.csv")
        for row in read_rows(path)
        for cell in (*row, *row.values())
    }
    assert {f"'{AWKWARD.dataset}", f"'{AWKWARD.classes[0]}", f"'{AWKWARD.id}0"} <= cells
    assert {AWKWARD.run, *AWKWARD.classes[1:]} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_the_confusion_file_counts_the_labelled_samples(output):
    folder = output / "scene/auto/seed-0"
    labels, truth = read_band(folder / "labels.tif"), read_band(output.parent / "truth.tif")
    for row in read_rows(folder / "confusion.csv"):
        own = labels[truth == int(row.pop("class"))]
        assert {int(k): int(n) for k, n in row.items()} == {k: np.sum(own == k) for k in (1, 2, 3)}
    assert json.loads((folder / "run.json").read_text())["data"]["n_valid"] == 1070


def test_latex_signs_are_escaped(output):
    assert escaped(r"a_b\c{50%}--") == r"a\_b\textbackslash{}c\{50\%\}-{}-"
    assert escaped(AWKWARD.dataset) in (output / "report-files/runs.tex").read_text()
    assert escaped(AWKWARD.classes[2]) in (output / "report-files/classes.tex").read_text("utf-8")


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX and Poppler"
)
def test_latex_prints_the_names_as_they_were_given(output, tmp_path):
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\pdfpagewidth=200cm\begin{document}"
        r"\input{runs}\par\input{classes}\end{document}"
    )
    environment = os.environ | {"TEXINPUTS": f"{output / 'report-files'}:"}
    for command in (["pdflatex", "-halt-on-error", "paper"], ["pdftotext", "-layout", "paper.pdf"]):
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    printed = "".join((tmp_path / "paper.txt").read_text("utf-8").split())
    for name in (AWKWARD.dataset[:36], AWKWARD.run[:12], *AWKWARD.classes[:2], r"\input{x}"):
        assert "".join(name.split()) in printed.replace("∗", "*")
