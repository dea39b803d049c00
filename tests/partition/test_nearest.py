import numpy as np
from scipy.spatial.distance import cdist

from subspectra.partition.nearest import CONFIDENCE, LABEL, Nearest


def test_samples_take_the_nearest_prototypes_cluster():
    rng = np.random.default_rng(0)
    prototypes, samples = np.split(rng.normal(3000, 1, (700, 6)).astype(np.float32), [40])
    labels = rng.permutation(np.arange(40) % 4)
    assigned = Nearest.fit(prototypes, labels).assign(samples)

    distances = cdist(samples, prototypes)
    assert (assigned[:, LABEL] == labels[distances.argmin(axis=1)] + 1).all()
    each = np.sort([distances[:, labels == label].min(axis=1) for label in range(4)], axis=0)
    np.testing.assert_allclose(assigned[:, CONFIDENCE], 1 - each[0] / each[1], atol=1e-4)


def test_a_prototype_does_not_vouch_for_itself():
    prototypes = np.array([[0], [1], [4], [5], [6]], np.float32)
    assigned = Nearest.fit(prototypes, np.array([0, 0, 0, 1, 1])).assign(prototypes)
    assert assigned[:, LABEL].tolist() == [1, 1, 1, 2, 2]
    np.testing.assert_allclose(assigned[:, CONFIDENCE], [0.8, 0.75, 0, 0, 0.5], atol=1e-5)
