import json
import shutil

import numpy as np
import pytest

from delivered import deliver
from planted import scene, subspaces
from project import read_rows
from subspectra.config import anchored, read_config
from subspectra.errors import OutputError
from subspectra.plan import Plan
from subspectra.report.exhibits import Stored


def config(folder, values=None, run=None, **dataset):
    np.save(folder / "data.npy", scene()[0] if values is None else values)
    dataset = {"data": "data.npy", "n_clusters": 3, "figures": "none", **dataset}
    return {"datasets": {"d": dataset}, "runs": {"r": run or {}}}


def test_the_page_needs_only_the_runs_folders(tmp_path):
    page = (output := deliver(tmp_path, config(tmp_path))) / "report.html"
    before = page.read_bytes()
    shutil.rmtree(output / "cache")
    deliver(tmp_path, config(tmp_path))
    assert page.read_bytes() == before
    assert not (output / "cache").exists()


def test_the_stated_config_plans_the_same_results_after_a_move(tmp_path):
    given = config(tmp_path, run={"sweep": {"smoothing": [0, 1]}})
    moved = deliver(tmp_path, given).rename(tmp_path / "moved")
    path = moved / "report-files/config.yaml"
    assert "subspectra run report-files/config.yaml" in (moved / "report.html").read_text()
    again = Plan(anchored(read_config(path), path.parent))
    assert again.folders.output == moved
    assert [*again.jobs["export"]] == [*Plan(anchored(given, tmp_path)).jobs["export"]]


def test_a_report_of_failures_alone(tmp_path):
    failures = [{"dataset": "d", "run": "r", "message": "It has no valid pixel."}]
    output = deliver(tmp_path, config(tmp_path), runs=[], failures=failures)
    assert "It has no valid pixel." in (output / "report.html").read_text()
    assert read_rows(output / "summary.csv") == []


def test_a_users_table_is_not_overwritten(tmp_path):
    (mine := tmp_path / "results/report-files/runs.tex").parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(OutputError, match=r"runs\.tex would be overwritten"):
        deliver(tmp_path, config(tmp_path))
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("values", "settings"),
    [
        (scene()[0], {"n_clusters": 1}),
        (scene()[0][..., :1], {"band_axis": 2}),
        (scene()[0][:1], {"band_axis": 2}),
        (subspaces()[0][:, :1], {"n_clusters": "auto"}),
        (subspaces()[0][:3], {"samples_in": "rows", "embedding": "tsne"}),
        (np.ones((20, 4)), {"n_clusters": 2}),
    ],
)
def test_the_least_data_gets_a_report(tmp_path, values, settings):
    output = deliver(tmp_path, config(tmp_path, values, **settings))
    rows = read_rows(output / "report-files/runs.csv")
    assert [row["run"] for row in rows] == ["r", "k-means baseline"]
    assert "nan" not in {cell for row in rows for cell in row.values()}


def test_warnings_and_completion_are_put_in_words(tmp_path):
    noise = np.random.default_rng(0).normal(size=(200, 30))
    given = config(tmp_path, noise, {"method": "kmeans"}, n_clusters=6) | {"seeds": [0, 1]}
    output = deliver(tmp_path, given)
    assert "The seeds give quite different clusters" in (output / "report.html").read_text()
    completion = {
        "method": "sure",
        "n_imputed": {"left": 1200, "right": 0},
        "n_repaired": 7,
        "n_without_views": 1,
        "same_class_pairs": 0.85,
    }
    for path in output.glob("d/r/*/run.json"):
        facts = json.loads(path.read_text()) | {"completion": completion}
        facts["warnings"] = ["It collapsed."] * facts["seed"]
        path.write_text(json.dumps(facts))
    page = (deliver(tmp_path, given) / "report.html").read_text()
    for words in ("1,200 in left.", "7 samples got a new", "85.0% of", "Seed 1: It collapsed."):
        assert words in page


def test_the_baseline_scores_sparse_truth_that_the_probe_misses(tmp_path, monkeypatch):
    monkeypatch.setattr("subspectra.report.probe.MIN_SAMPLES", 100)
    monkeypatch.setattr("subspectra.report.probe.MAX_SAMPLES", 100)
    np.save(tmp_path / "truth.npy", scene()[1] * (np.arange(30) == 7)[:, None])
    output = deliver(tmp_path, config(tmp_path, truth="truth.npy"))
    baseline = json.loads((output / "d/r/seed-0/run.json").read_text())["baseline"]
    assert [entry["n_samples"] for entry in baseline["classes"]] == [12, 12, 12]
    assert baseline["scores"]["oa"] == 1


def test_sample_pictures_are_of_their_cluster(output):
    sheet = Stored(output / "pictures/auto/seed-0").array("sheet")[..., 0].reshape(2, 9, 10, 7)
    top_is_bright = sheet[:, :4, :, :6].mean(axis=(1, 3)) > sheet[:, 4:8, :, :6].mean(axis=(1, 3))
    assert sorted(top_is_bright.sum(axis=1)) == [0, 10]


def test_tsne_keeps_planted_groups_together(tmp_path):
    output = deliver(tmp_path, config(tmp_path, subspaces(n_each=20)[0], embedding="tsne"))
    chart = Stored(output / "d/r/seed-0").facts()["charts"]["embedding_by_cluster"]
    groups = [np.column_stack([series["x"], series["y"]]) for series in chart["series"]]
    centres = np.array([group.mean(axis=0) for group in groups])
    assert "t-SNE" in chart["caption"] and len(groups) == 3
    for number, group in enumerate(groups):
        assert (np.linalg.norm(group[:, None] - centres, axis=2).argmin(axis=1) == number).all()


def test_given_labels_and_regrouping_are_flagged_and_names_are_not(tmp_path):
    samples, classes = subspaces(n_each=15)
    np.save(tmp_path / "truth.npy", classes)
    (tmp_path / "pairs.csv").write_text("a,b\n{},{}\n".format(*np.flatnonzero(classes == 0)))
    given = config(tmp_path, samples, truth="truth.npy", must_link="pairs.csv")
    given["runs"]["linked"] = {"method": "tmsrl"}

    def flags():
        rows = read_rows(deliver(tmp_path, given) / "report-files/runs.csv")
        return [row["used_truth"] for row in rows]

    assert flags() == ["", "must_link", ""]
    (edits,) = tmp_path.glob("results/d/r/seed-0/edits-*.csv")
    edits.write_text("cluster,name\n1,Water\n")
    assert flags()[0] == ""
    edits.write_text("cluster,merge_into\n3,1\n")
    assert flags()[0] == "merged or split by hand"
