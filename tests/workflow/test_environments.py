"""The conda environments."""

import json
import runpy
import shutil
import subprocess

import numpy as np
import pytest

from project import ROOT, Project

IMPORTS_OF_JOBS = """
import json, pkgutil, sys, subspectra
for module in pkgutil.walk_packages(subspectra.__path__, "subspectra."):
    if not module.name.endswith("__main__"):
        __import__(module.name)
print(json.dumps([subspectra.__file__, sys.modules["torch"].version.cuda]))
"""


def test_the_environments_follow_the_pins():
    generated = runpy.run_path(str(ROOT / "envs" / "generate.py"))["generated_files"]()
    assert {path: path.read_text() for path in generated} == generated, "Run envs/generate.py."


@pytest.mark.conda
def test_jobs_in_the_cpu_environment_give_the_same_labels(tmp_path):
    assert shutil.which("conda"), "Put conda on the PATH."
    project = Project(tmp_path)
    project.run()
    labels = project.labels()
    shutil.rmtree(project.output)

    project.env["CONDA_CHANNELS"] = "conda-forge"
    project.snakemake("--sdm", "conda")
    assert np.array_equal(project.labels(), labels)

    # Snakemake lends a job its own packages, which would hide one that is missing.
    (python,) = tmp_path.glob(".snakemake/conda/*/bin/python")
    facts = json.loads((project.output / "scene/main/seed-0/run.json").read_text())
    release = subprocess.check_output([python, "--version"], text=True).split()[1]
    assert release in str(facts["environment"])
    library = {"SUBSPECTRA_LIBRARY": str(ROOT / "lib")}
    found = json.loads(subprocess.check_output([python, "-c", IMPORTS_OF_JOBS], env=library))
    assert found == [str(ROOT / "lib" / "subspectra" / "__init__.py"), None]
    shutil.rmtree(python.parents[1])
