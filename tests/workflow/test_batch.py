"""Batches, through the command line."""

import re
import shutil

import numpy as np
import pytest

import subspectra
from planted import read_band, scene, write_geotiff
from project import ROOT, command, labels_under, read_rows, with_startup_code

SHEET = """\
name,data,n_clusters,smoothing
north,0.tif,3,
south,1.tif,2,0
unreadable,junk.tif,3,
empty,empty.tif,3,
crashing,2.tif,3,
last,3.tif,3,
"""
# As a damaged file can crash GDAL.
CRASH = """
import os, signal, sys
def hook(event, arguments):
    in_pack = sys.orig_argv[-1].endswith("run_pack.py")
    if in_pack and event == "open" and str(arguments[0]).endswith("/2.tif"):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
"""
MODULE = """
module subspectra:
    snakefile: {snakefile!r}
    config: {{"output": "maps", "batch": {{"files": "[01].tif", "defaults": {{"n_clusters": 3}}}}}}
    prefix: "elsewhere"

use rule * from subspectra as subspectra_*

rule count:
    default_target: True
    input: rules.subspectra_all.input
    output: "count.txt"
    shell: "wc -l < maps/summary.csv > {{output}}"

onerror:
    subspectra.onerror()
"""


def write_scenes(folder):
    for seed in range(4):
        write_geotiff(folder / f"{seed}.tif", scene(seed=seed)[0])


def due_rules(done):
    return dict(re.findall(r"^(\w+) +(\d+)$", done.stdout + done.stderr, re.MULTILINE))


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    write_scenes(folder)
    (folder / "junk.tif").write_text("junk")
    write_geotiff(folder / "empty.tif", scene()[0] * np.nan)
    (folder / "scenes.csv").write_text(SHEET)
    (folder / "my.yaml").write_text("batch: {sheet: scenes.csv}")
    env = with_startup_code(folder, CRASH)
    return folder, command("run", "my.yaml", "--cores", 1, cwd=folder, env=env, check=False)


def test_each_bad_scene_fails_alone_with_its_cause(batch):
    folder, done = batch
    rows = read_rows(folder / "results" / "summary.csv")
    assert [(row["dataset"], row["n_clusters"]) for row in rows] == [
        ("north", "3"),
        ("south", "2"),
        ("last", "3"),
    ]
    assert done.returncode != 0
    page = (folder / "results" / "report.html").read_text()
    causes = {"unreadable": "no known format", "empty": "no valid pixel", "crashing": "was killed"}
    for name, cause in causes.items():
        assert re.search(f"^Error: {name}/default: .*{cause}", done.stderr, re.MULTILINE)
        assert cause in page
    alone = subspectra.cluster(scene(seed=1)[0], 2, smoothing=0).labels
    assert (read_band(folder / "results" / rows[1]["labels"]) == alone).all()


def test_a_mended_batch_does_only_what_failed_and_then_what_is_added(batch):
    folder, _ = batch
    (folder / "scenes.csv").write_text(mended := re.sub("(unreadable|empty),.*\n", "", SHEET))
    progress = command("run", "my.yaml", cwd=folder).stderr
    assert {line.partition("/")[0] for line in progress.splitlines()} == {"crashing"}
    assert "no valid pixel" not in (folder / "results" / "report.html").read_text()

    (folder / "scenes.csv").write_text(mended + "new,0.tif,4,\n")
    done = command("run", "my.yaml", "--dry-run", cwd=folder)
    assert due_rules(done) == {"run_pack": "1", "report": "1", "all": "1", "total": "3"}
    assert re.findall("run_pack: (.*)", done.stdout) == ["new/default/seed-0"]


def test_a_model_labels_each_file_in_a_job_of_its_own(batch, tmp_path):
    folder, _ = batch
    write_scenes(tmp_path)
    model = folder / "results" / "north" / "default" / "seed-0"
    for name in ("2.tif", "3.tif"):
        (tmp_path / name).unlink()
    write_geotiff(tmp_path / "few_bands.tif", scene()[0][..., :5])
    apply = ("apply", model, "**/*.tif", "--out", "out", "--batch")
    done = command(*apply, cwd=tmp_path, check=False)
    rows = read_rows(tmp_path / "out" / "applied.csv")
    assert [(row["dataset"], bool(row["error"])) for row in rows] == [
        ("0", False),
        ("1", False),
        ("few_bands", True),
    ]
    assert done.returncode != 0
    assert (
        read_band(tmp_path / "out" / rows[0]["labels"]) == read_band(model / "labels.tif")
    ).all()
    assert len(list((tmp_path / "out" / ".subspectra" / "logs" / "apply_model").iterdir())) == 3

    write_geotiff(tmp_path / "few_bands.tif", scene()[0])
    progress = command(*apply, cwd=tmp_path).stderr.splitlines()
    assert [line.partition(":")[0] for line in progress] == ["few_bands"]


def test_another_workflow_uses_this_one_as_a_module(tmp_path):
    write_scenes(tmp_path)
    snakefile = str(ROOT / "workflow" / "Snakefile")
    (tmp_path / "Snakefile").write_text(MODULE.format(snakefile=snakefile))
    command("--cores", 1, cwd=tmp_path, module="snakemake")
    assert int((tmp_path / "count.txt").read_text()) == 3
    for labels in labels_under(tmp_path / "maps").values():
        assert subspectra.score(scene()[1], np.array(labels)).oa > 0.99

    (tmp_path / "1.tif").write_text("junk")
    done = command("--cores", 1, cwd=tmp_path, module="snakemake", check=False)
    assert done.returncode != 0
    assert "Error: 1/default: " in done.stderr
    assert len(labels_under(tmp_path / "maps")) == 1


def test_cluster_makes_a_batch_of_its_inputs_and_records_it_despite_a_failure(tmp_path):
    write_scenes(tmp_path)
    write_geotiff(tmp_path / "truth_0.tif", scene()[1].astype(np.uint8))
    options = ("--batch", "-k", 3, "--truth", "truth_{name}.tif", "--out", "out")
    done = command("cluster", "0.tif", "1.tif", *options, cwd=tmp_path, check=False)
    assert "truth_1.tif does not exist" in done.stderr
    assert [(r["dataset"], r["oa"]) for r in read_rows(tmp_path / "out/summary.csv")] == [
        ("0", "1.0")
    ]
    assert "truth_{name}.tif" in (tmp_path / "out" / "config.yaml").read_text()


def test_a_failure_spares_the_other_runs_of_a_lone_dataset(tmp_path):
    write_scenes(tmp_path)
    cube = scene()[0]
    cube[0, 0] = np.nan
    write_geotiff(tmp_path / "holed.tif", cube)
    config = "datasets: {a: {data: holed.tif}}\nruns: {r: {sweep: {n_clusters: [3, 1080]}}}"
    (tmp_path / "my.yaml").write_text(config)
    done = command("run", "my.yaml", cwd=tmp_path, check=False)
    assert done.returncode != 0
    assert "Error: a/r@n_clusters=1080: n_clusters is 1080" in done.stderr
    assert list(labels_under(tmp_path / "results")) == ["a/r@n_clusters=3/seed-0/labels.tif"]

    shutil.rmtree(tmp_path / "results" / "a")
    short_of_the_report = command("run", "my.yaml", "--until", "fit", cwd=tmp_path, check=False)
    assert short_of_the_report.returncode != 0
    assert "Error: n_clusters is 1080" in short_of_the_report.stderr
