import numpy as np
import pytest

import subspectra
from methods.multiview.plain import problem_of
from subspectra import store
from subspectra.dataset import Dataset, View
from subspectra.methods.multiview.fusion import graph as fusion
from subspectra.partition.nearest import LABEL, Nearest

CLASSES = np.repeat(np.arange(4), 60)


def blobs(classes=CLASSES, n_features=8, noise=0.6, seed=0):
    rng = np.random.default_rng(seed)
    centres = np.linalg.qr(rng.normal(size=(n_features, n_features))).Q * 3
    return centres[classes] + rng.normal(0, noise, (len(classes), n_features))


def fit(views, n_clusters=4):
    return fusion.fit(problem_of(views, n_clusters))


def accuracy(fitted, classes=CLASSES):
    return subspectra.score(classes, fitted.labels).oa


def test_views_that_each_confuse_some_classes_part_them_together():
    views = [blobs(CLASSES.clip(1), seed=1) * 1e4, blobs(CLASSES.clip(0, 2), seed=2)]
    assert accuracy(fit(views)) > 0.97
    assert max(accuracy(fit([view])) for view in views) < 0.85


def test_a_large_cluster_is_not_split_when_small_ones_stand_apart():
    classes = np.repeat(np.arange(3), [800, 150, 40])
    assert accuracy(fit([blobs(classes, 5, noise=0.3)], 3), classes) == 1


def test_a_noisier_view_weighs_less():
    weights = fit([blobs(), blobs(noise=1.5, seed=1), blobs(seed=2)]).details["view_weights"]
    assert sum(weights) == pytest.approx(1)
    assert 0 < weights[1] < min(weights[0], weights[2])


@pytest.mark.parametrize("n_views", [1, 2])
@pytest.mark.parametrize("useless", [(2, 1), (80, 1), (3, 0)], ids=["narrow", "wide", "constant"])
def test_a_useless_view_is_left_out_and_changes_nothing(n_views, useless):
    views = [blobs(seed=seed) for seed in range(n_views)]
    noise = np.random.default_rng(9).normal(0, useless[1], (len(CLASSES), useless[0]))
    fitted = fit([noise, *views])
    assert fitted.details["view_weights"][0] == 0
    assert "View 1 of" in fitted.notes[0]
    assert (fitted.labels == fit(views).labels).all()


def test_each_view_gets_the_scaling_that_suits_it():
    rng = np.random.default_rng(0)
    lit = (blobs(n_features=12, seed=1) + 8) * np.exp(rng.normal(0, 2, (len(CLASSES), 1)))
    words = rng.poisson(0.01 + 0.2 * (np.arange(200) % 4 == CLASSES[:, None]))
    words[:3] = 0
    fitted = fit([blobs(), lit, words])
    assert fitted.details["view_scalings"][1:] == ["directions", "words"]
    assert accuracy(fitted) > 0.97


def test_ties_do_not_leak_the_order_of_a_sorted_file():
    coins = np.random.default_rng(0).integers(2, size=(len(CLASSES), 2))
    graph = fusion.affinity([coins.astype(np.float32)], np.random.default_rng(0)).graph.tocoo()
    assert np.average(CLASSES[graph.row] == CLASSES[graph.col], weights=graph.data) < 0.35


def test_a_stored_metric_labels_new_samples(tmp_path):
    views = [blobs(), np.zeros((len(CLASSES), 2)), np.exp(blobs(seed=1))]
    fitted = fit([view[::2] for view in views])
    store.save(tmp_path / "fit.zarr", fitted)
    data = Dataset({"all": View(problem_of(views).samples)})
    mapped = np.asarray(data.joined(store.load(tmp_path / "fit.zarr").metric).first.values)
    labels = Nearest.fit(mapped[::2], fitted.labels).assign(mapped[1::2])[:, LABEL]
    assert subspectra.score(CLASSES[1::2], labels).oa > 0.97


@pytest.mark.parametrize("n_samples", [1, 2, 3, 7])
@pytest.mark.parametrize("n_views", [1, 2])
def test_a_handful_of_samples_gives_a_finite_graph(n_samples, n_views):
    views = [blobs(np.arange(n_samples) % 2, seed=seed) for seed in range(n_views)]
    fused = fusion.affinity(problem_of(views).views, np.random.default_rng(0))
    assert (fused.graph.sum(axis=1) > 0).all()
    assert fused.view_weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("n_classes", [2, 6])
def test_the_planted_number_of_clusters_ranks_first(n_classes):
    classes = np.arange(300) % n_classes
    views = problem_of([blobs(classes), blobs(classes, seed=1)]).views
    assert 2 + fusion.rank_k(views, range(2, 31), np.random.default_rng(0)).argmax() == n_classes
