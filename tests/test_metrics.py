import numpy as np
import pytest
from sklearn import metrics

from subspectra import SubspectraError, score


def test_a_worked_example_with_a_spare_cluster():
    scores = score([1, 1, 1, 1, 2, 2], [7, 7, 7, 9, 8, 8])
    assert scores.oa == pytest.approx(5 / 6)
    assert scores.class_accuracy.tolist() == [0.75, 1]
    assert scores.aa == 0.875
    assert scores.purity == 1


def test_a_class_without_a_cluster_counts_as_wrong():
    scores = score([1, 1, 1, 2, 2, 3], [0, 0, 0, 1, 1, 1])
    assert scores.matches.tolist() == [0, 1, -1]
    assert scores.class_accuracy.tolist() == [1, 1, 0]


@pytest.mark.parametrize("n_clusters", [1, 3, 5, 8])
def test_scores_match_scikit_learn(n_clusters):
    rng = np.random.default_rng(n_clusters)
    truth = rng.integers(5, size=400)
    labels = np.where(rng.random(400) < 0.6, truth * 7, rng.integers(99, size=400)) % n_clusters
    scores = score(truth, labels)
    named = np.full(400, -1)
    for name, match in enumerate(scores.matches):
        named[(labels == scores.clusters[match]) & (match >= 0)] = name
    assert scores.oa == pytest.approx(metrics.accuracy_score(truth, named))
    assert scores.kappa == pytest.approx(metrics.cohen_kappa_score(truth, named))
    assert scores.nmi == pytest.approx(metrics.normalized_mutual_info_score(truth, labels))
    assert scores.ari == pytest.approx(metrics.adjusted_rand_score(truth, labels))


def test_labellings_of_different_lengths_are_refused():
    with pytest.raises(SubspectraError, match="one shape"):
        score([1, 2], [1, 2, 3])
