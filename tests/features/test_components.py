import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale

from planted import scene
from subspectra.features.components import leading_components
from subspectra.readers.arrays import as_dataset


def projected(values, *settings):
    data = as_dataset(values)
    return np.asarray(data.mapped(leading_components(data, *settings)).values)


@pytest.mark.parametrize("n_samples", [300, 10], ids=["tall", "wide"])
def test_pca_matches_scikit_learn_with_the_largest_score_positive(n_samples):
    samples = np.random.default_rng(0).exponential(size=(n_samples, 20)) * np.arange(1, 21)
    expected = PCA(4).fit_transform(samples)
    expected *= np.sign(expected[np.abs(expected).argmax(axis=0), range(4)])
    np.testing.assert_allclose(projected(samples, "pca", 4, False), expected, atol=1e-3)
    np.testing.assert_allclose(
        projected(samples, "pca", 4, True), minmax_scale(expected), atol=1e-5
    )


def test_mnf_finds_faint_structure_that_pca_loses_to_noise():
    cube, truth = scene(n_classes=2, noise=1)
    cube[..., :3] += np.random.default_rng(1).normal(0, 30_000, cube[..., :3].shape)

    def likeness(reduction):
        return abs(np.corrcoef(projected(cube, reduction, 1, False)[:, 0], truth.ravel())[0, 1])

    assert likeness("mnf") > 0.99
    assert likeness("pca") < 0.2


def test_components_without_variance_are_not_made_up():
    line = np.outer(np.arange(50), [1, 2, 3, 4])
    assert projected(line, "pca", 3, True).shape == (50, 1)
