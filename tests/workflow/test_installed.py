"""The package works away from its checkout. Its dependencies come from this environment."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

import subspectra
from planted import read_band, scene
from project import ROOT, command, read_rows


def from_wheel(source):
    command("--no-isolation", "--wheel", module="build", cwd=source)
    return next((source / "dist").glob("*.whl"))


def from_git(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "All"]):
        subprocess.run(["git", *step], cwd=source, check=True, capture_output=True)
    return f"git+{source.as_uri()}"


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_an_installed_copy_clusters_from_another_folder(tmp_path, package):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "results", "data", "dist"))
    options = ["--no-deps", "--no-build-isolation", "--target", site]
    command("install", *options, package(source), module="pip")
    shutil.rmtree(source)
    cube, truth = scene()
    np.save(tmp_path / "scene.npy", cube)

    def installed(*arguments):
        environment = {"PYTHONPATH": str(site), "HOME": str(tmp_path)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment)

    snakefile = installed("-c", "from subspectra.bundled import SNAKEFILE; print(SNAKEFILE)")
    assert snakefile.decode().startswith(str(site))
    installed(site / "bin" / "subspectra", "cluster", "scene.npy", "-k", "3", "--out", "out")
    labels = read_band(tmp_path / "out" / read_rows(tmp_path / "out" / "summary.csv")[0]["labels"])
    assert subspectra.score(truth, labels).oa > 0.99
