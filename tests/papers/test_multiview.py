import numpy as np
import pytest
from ruamel.yaml import YAML

import subspectra
from methods.multiview.plain import problem_of
from project import ROOT
from subspectra.methods.multiview import CSMSC, csmsc
from subspectra.readers.options import DataOptions
from subspectra.readers.truth import read_truth

pytestmark = pytest.mark.papers

CONFIG = YAML(typ="safe").load(ROOT / "config" / "papers" / "multiview.yaml")


@pytest.fixture
def read(shared_data):
    def views_and_classes(file, seed=None):
        """Shuffled, if there is a seed."""
        path = str(shared_data / "multiview" / file)
        data, classes = subspectra.read(path), read_truth(DataOptions(data=path, truth=path)).labels
        everyone = np.arange(len(classes))
        order = everyone if seed is None else np.random.default_rng(seed).permutation(everyone)
        return [data.only(name).take(everyone)[order] for name in data.views], classes[order]

    return views_and_classes


@pytest.fixture
def accuracy(read):
    def of_run(run, file, n_seeds):
        settings = {key: value for key, value in CONFIG["runs"][run].items() if key != "datasets"}
        scores = []
        for seed in range(n_seeds):
            views, classes = read(file, seed)
            result = subspectra.cluster(
                views, int(classes.max()), random_state=seed, truth=classes, **settings
            )
            scores.append(result.scores.oa)
        return np.mean(scores)

    return of_run


def test_csmsc_gives_the_affinity_of_its_authors_program(read, shared_data):
    expected = np.load(shared_data / "expected" / "csmsc_msrc_affinity.npy")
    settings = CSMSC.resolve({}, on_grid=False)["fit"]
    found = csmsc.fit(problem_of(read("MSRC-v5.mat")[0], 7), **settings).affinity.toarray()
    assert np.linalg.norm(found - expected) <= 1e-6 * np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("run", "file", "n_seeds", "least"),
    [
        ("ltmsc", "MSRC-v5.mat", 5, 0.82),
        ("ltmsc_3sources", "3sources.mat", 5, 0.76),
        ("ltmsc", "NGs.mat", 1, 0.98),
        ("ltmsc", "handwritten.mat", 1, 0.90),
        ("lmsc_msrc", "MSRC-v5.mat", 5, 0.75),
        ("glmsc", "MSRC-v5.mat", 5, 0.75),
        ("auto", "Scene15.mat", 1, 0.45),
        ("auto", "Hdigit.mat", 1, 0.98),
    ],
)
def test_the_target_accuracy_is_reached(accuracy, run, file, n_seeds, least):
    assert accuracy(run, file, n_seeds) >= least


def test_auto_reaches_its_target_on_the_suite(accuracy):
    files = [dataset["data"] for dataset in CONFIG["datasets"].values()]
    assert np.mean([accuracy("auto", file, 3) for file in files]) >= 0.92


def test_links_help_the_samples_that_have_none(accuracy):
    assert accuracy("tmsrl", "MSRC-v5.mat", 3) > accuracy("ltmsc", "MSRC-v5.mat", 3)
