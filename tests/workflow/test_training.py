"""Completion and the deep methods, from files to results."""

import json

import numpy as np
import rasterio

import brief
from planted import blobs, scene, write_geotiff
from project import Project, command, read_rows


def test_tables_with_holes_and_loose_rows_give_the_pairing_and_the_completed_views(tmp_path):
    (first, second), classes = blobs()
    second[100:] = second[100:][::-1].copy()
    for name, view, rows in (("a", first, range(150)), ("b", second, range(20, 150))):
        lines = [f"s{row}," + ",".join(map(str, view[row])) for row in rows]
        header = "id," + ",".join(f"f{column}" for column in range(view.shape[1]))
        (tmp_path / f"{name}.csv").write_text("\n".join([header, *lines]))
    np.save(tmp_path / "paired.npy", np.arange(150) < 100)
    arguments = "a.csv", "--view", "b.csv", "-k", 3, "--set", "paired=paired.npy", "--out", "out"
    command("cluster", *arguments, cwd=tmp_path)

    (folder,) = (tmp_path / "out").glob("*/*/seed-0")
    rows = read_rows(folder / "completion.csv")
    assert [row["b"] for row in rows] == ["imputed"] * 20 + ["given"] * 80 + ["inferred"] * 50
    partners = np.array([int(row["b row"][1:]) for row in rows[20:]])
    assert (classes[249 - partners[80:]] == classes[100:]).all()
    completed = np.load(folder / "completed" / "1-b.npy")
    np.testing.assert_allclose(completed[20:], second[partners], rtol=1e-6)
    assert np.abs(completed[:20] - second[:20]).mean() < 0.4
    facts = json.loads((folder / "run.json").read_text())["completion"]
    assert (facts["n_imputed"], facts["n_repaired"]) == ({"b": 20}, 50)
    assert "missing for 20 samples" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_runs_share_what_was_trained_and_a_scenes_gaps_are_marked(tmp_path):
    project, truth = Project(tmp_path), scene()[1]
    write_geotiff(tmp_path / "dsm.tif", np.where(np.arange(30)[:, None] < 20, 5.0 * truth, np.nan))
    project.dataset["views"] = {"dsm": "dsm.tif"}
    learnt = {"complete": "sure", "sure": brief.SURE, "features": {"patch_size": 1}}
    project.runs = {
        "sure": {"method": "sure", **brief.BRIEF["sure"]},
        "dscnet": {"method": "dscnet", **learnt, **brief.BRIEF["dscnet"]},
        "dasc": {"method": "dasc", **learnt, **brief.BRIEF["dasc"], **brief.RUC},
    }
    stages = project.run().stages
    assert [stages.count(stage) for stage in ("complete", "pretrain", "refine", "fit")] == [
        1,
        1,
        1,
        3,
    ]
    assert all(float(row["oa"]) > 0.9 for row in read_rows(project.output / "summary.csv"))
    folder = project.output / "scene" / "dasc" / "seed-0" / "completed" / "1-dsm"
    with (
        rasterio.open(folder / "scene.tif") as heights,
        rasterio.open(folder / "scene_imputed.tif") as marks,
    ):
        assert np.mean(np.abs(heights.read(1) - 5 * truth) < 1) > 0.99
        assert (marks.read(1) == (np.arange(30)[:, None] >= 20)).all()
