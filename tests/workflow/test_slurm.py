"""Batches on a real Slurm."""

import subprocess
import sys

import numpy as np
import psutil
import pytest

from one_node_slurm import one_node_slurm
from planted import read_band, scene, write_geotiff
from project import ROOT, command, labels_under, read_rows, wait_until, with_startup_code

pytestmark = pytest.mark.slurm

CONFIG = "batch: {sheet: scenes.csv, defaults: {n_clusters: 3}}\n"
SHEET = "data,method,device\na.tif,,\nb.tif,,\nempty.tif,,\ngpu.tif,spectral,auto\n"
PARTITIONS = """
partitions:
  main: {max_runtime: 2880}
  accelerated: {max_runtime: 2880, max_gpu: 1}
"""
# Makes a pack need more memory than it was estimated at, though less than twice that.
BALLAST = """\
import sys, time
if sys.orig_argv[-1].endswith("run_pack.py"):
    ballast = b"x" * 550_000_000
    time.sleep(4)
    del ballast
"""


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    state = tmp_path_factory.mktemp("slurm")
    with one_node_slurm(state) as cluster:
        started = psutil.Process(cluster.first_process).children(recursive=True)
        assert {"munged", "slurmctld", "slurmd"} <= {process.name() for process in started}
        yield cluster
    assert not [process for process in started if process.is_running()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a batch")
    for seed, name in enumerate(["a", "b", "gpu"]):
        write_geotiff(folder / f"{name}.tif", scene(noise=600, seed=seed)[0])
    write_geotiff(folder / "empty.tif", scene()[0] * np.nan)
    (folder / "scenes.csv").write_text(SHEET)
    (folder / "config.yaml").write_text(CONFIG)
    command("run", "config.yaml", "--out", "local", cwd=folder, check=False)
    return folder


def test_a_batch_gives_the_labels_of_a_local_run(slurm, folder, tmp_path):
    search_path = with_startup_code(tmp_path, BALLAST)["PYTHONPATH"]
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "workflow" / "Snakefile"]
    snakemake += ["--profile", ROOT / "workflow" / "profiles" / "slurm", "--cores", "2"]
    snakemake += ["--slurm-init-seconds-before-status-checks", "3", "--configfile", "config.yaml"]
    (tmp_path / "partitions.yaml").write_text(PARTITIONS)
    snakemake += ["--slurm-partition-config", tmp_path / "partitions.yaml"]
    with (tmp_path / "log").open("w") as log:
        running = subprocess.Popen(
            [*slurm.prefix(folder), f"PYTHONPATH={search_path}", *snakemake], stdout=log, stderr=log
        )
    wait_until(lambda: slurm.jobs() or running.poll() is not None, "a job is submitted")
    (folder / "config.yaml").write_text("batch: {half edited")
    (folder / "scenes.csv").unlink()
    running.wait(900)
    log = (tmp_path / "log").read_text()

    labels = labels_under(folder / "results")
    assert len(labels) == 3, log
    assert labels == labels_under(folder / "local")
    assert running.returncode != 0
    assert "has no valid pixel" in (folder / "results" / "report.html").read_text()

    jobs = slurm.jobs()
    (on_gpu,) = (job for job in jobs if "gpu" in job.get("TresPerJob", ""))
    assert on_gpu["Comment"].startswith("rule_fit_")
    assert [job for job in jobs if job["Partition"] == "accelerated"] == [on_gpu]
    groups = [job["Comment"] for job in jobs if "short" in job["Comment"]]
    assert len(groups) == 2
    assert "build_features_ingest" in groups[0]
    assert "assign_export" in groups[1]
    killed, again = (job for job in jobs if "run_pack" in job["Comment"])
    assert killed["JobState"] != "COMPLETED" == again["JobState"]
    assert int(again["MinMemoryNode"][:-1]) == 2 * int(killed["MinMemoryNode"][:-1])
    assert len(jobs) == 5  # so the bad scene was not tried again


def test_a_model_is_applied_in_a_job_for_each_file(slurm, folder):
    before = len(slurm.jobs())
    apply = ["apply", "local/a/default/seed-0", "a.tif", "b.tif", "--out", "applied", "--slurm"]
    subprocess.run([*slurm.prefix(folder), sys.executable, "-m", "subspectra", *apply], check=True)
    assert ["apply_model" in job["Comment"] for job in slurm.jobs()[before:]] == [True, True]
    first, _ = read_rows(folder / "applied" / "applied.csv")
    fitted = read_band(folder / "local/a/default/seed-0/labels.tif")
    assert (read_band(folder / "applied" / first["labels"]) == fitted).all()
