import numpy as np
import pytest
from scipy.io import loadmat

import subspectra
from project import command, read_rows

pytestmark = pytest.mark.papers


def test_every_story_of_a_really_incomplete_set_gets_a_label(shared_data, tmp_path):
    path = shared_data / "multiview" / "Data_3Sources.mat"
    command("cluster", path, "--truth", path, "-k", 6, "--out", tmp_path)
    (row,) = read_rows(tmp_path / "summary.csv")
    assert row["n_samples"] == "416"
    assert float(row["oa"]) > 0.75


@pytest.mark.parametrize(
    ("name", "n_clusters", "least"), [("Scene15", 15, 0.43), ("MNIST_USPS", 10, 0.95)]
)
def test_auto_beats_the_published_sure(shared_data, name, n_clusters, least):
    path = shared_data / "multiview" / f"{name}.mat"
    data, classes = subspectra.read(path, use_views=[0, 1]), loadmat(path)["Y"].ravel()
    settings = {"truth": classes, "simulate": {"missing": 0.5}, "features": {"shuffle": True}}
    results = [subspectra.cluster(data, n_clusters, "auto", seed, **settings) for seed in range(3)]
    assert np.mean([result.scores.oa for result in results]) >= least
