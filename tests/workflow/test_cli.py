import json
import re

import numpy as np
import pytest
import rasterio

import subspectra
from planted import CRS, TRANSFORM, read_band, scene, subspaces, write_geotiff
from project import ROOT, command, read_rows
from subspectra.methods.registry import METHODS

ROTATED = TRANSFORM @ rasterio.Affine.rotation(20)
NAME = "=a <b>scene"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("données [1]")
    cube, truth = scene()
    cube[10, 10] = -9999
    write_geotiff(folder / f"{NAME}.tif", cube, ROTATED, nodata=-9999)
    write_geotiff(folder / "truth.tif", truth.astype(np.uint8), ROTATED)
    command(
        *("cluster", f"{NAME}.tif", "--out", "out", "-k", 3, "--truth", "truth.tif"),
        *("--seed", 1, "--seed", 2, "--set", "window.rows=[4, 30]"),
        cwd=folder,
    )
    return folder


def test_labels_overlay_the_input_and_match_the_python_call(folder):
    rows = read_rows(folder / "out" / "summary.csv")
    assert [row["seed"] for row in rows] == ["1", "2"]
    assert (rows[0]["n_samples"], rows[0]["n_clusters"]) == (str(26 * 36 - 1), "3")
    assert float(rows[0]["oa"]) > 0.99
    with rasterio.open(folder / "out" / rows[0]["labels"]) as raster:
        assert raster.transform.almost_equals(ROTATED @ rasterio.Affine.translation(0, 4))
        assert (raster.crs, raster.nodata) == (CRS, 0)
        assert len({raster.colormap(1)[label] for label in range(4)}) == 4
        labels = raster.read(1)
    data = subspectra.read(folder / f"{NAME}.tif", window={"rows": [4, 30]})
    assert (labels == subspectra.cluster(data, 3, random_state=1).labels).all()
    confidence = read_band((folder / "out" / rows[0]["labels"]).with_name("confidence.tif"))
    assert (
        np.argwhere(np.isnan(confidence)).tolist() == np.argwhere(labels == 0).tolist() == [[6, 10]]
    )


def test_the_report_stands_alone_and_names_stay_text(folder):
    page = (folder / "out" / "report.html").read_text()
    assert "=a &lt;b&gt;scene" in page
    assert "<b>" not in page
    assert len(re.findall('src="data:image/', page)) == page.count(' src="') >= 1
    assert read_rows(folder / "out" / "summary.csv")[0]["dataset"] == f"'{NAME}"


def test_the_saved_config_runs_from_elsewhere_with_nothing_to_do(folder):
    done = command("run", folder / "out" / "config.yaml", "--dry-run")
    assert "Nothing to be done" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.hdr", "-k", 3], "absent.hdr does not exist"),
        ([f"{NAME}.tif", "-k", 5000], "only n_samples=1080. Lower n_clusters"),
        ([f"{NAME}.tif", "-k", 1080], "only n_samples=1079 valid samples"),
        ([f"{NAME}.tif", "-k", 3, "--set", "featurs.patch_size=3"], "Did you mean features?"),
    ],
)
def test_a_mistake_gives_one_message_and_leaves_the_results(folder, arguments, message):
    before = {path: path.read_bytes() for path in (folder / "out").glob("*.[chy]*")}
    done = command("cluster", *arguments, "--out", "out", cwd=folder, check=False)
    assert done.returncode != 0
    assert done.stderr.count("Error") == 1
    assert message in done.stderr.splitlines()[-1]
    assert len(before) >= 3
    assert all(path.read_bytes() == content for path, content in before.items())


@pytest.mark.parametrize("name", ["config.yaml", "report.html", "summary.csv"])
def test_a_users_file_is_never_overwritten(folder, tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = command("cluster", folder / f"{NAME}.tif", "-k", 3, "--out", tmp_path, check=False)
    assert "would be overwritten" in done.stderr
    assert (tmp_path / name).read_text() == "mine"


def test_a_table_gets_a_csv_in_input_order(tmp_path):
    samples, classes = subspaces()
    np.save(tmp_path / "table.npy", samples)
    command("cluster", "table.npy", "-k", 3, "--out", ".", cwd=tmp_path)
    (run,) = read_rows(tmp_path / "summary.csv")
    rows = read_rows(tmp_path / run["labels"])
    assert run["oa"] == ""
    assert list(rows[0]) == ["sample", "cluster", "confidence"]
    assert subspectra.score(classes, [row["cluster"] for row in rows]).oa == 1


def test_inspect_and_methods(folder):
    facts = json.loads(command("inspect", folder / f"{NAME}.tif", "--json").stdout)
    assert (facts["kind"], facts["rows"], facts["cols"], facts["bands"]) == ("scene", 30, 36, 24)
    assert [line.split()[0] for line in command("methods").stdout.splitlines()] == list(METHODS)


def test_plain_snakemake_runs_the_demo(tmp_path):
    command(
        *("--snakefile", ROOT / "workflow" / "Snakefile", "--cores", 2),
        *("--config", f"output={tmp_path}"),
        cwd=tmp_path,
        module="snakemake",
    )
    accuracy = {row["method"]: float(row["oa"]) for row in read_rows(tmp_path / "summary.csv")}
    assert 0.3 < accuracy["kmeans"] < 0.42
    assert "CC BY 3.0" in (tmp_path / "report.html").read_text()
