import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import subspectra
from planted import scene, spectra


def fields(n_classes, noise, side=60, seed=0):
    """Squares of 10 pixels, each of a random class."""
    rng = np.random.default_rng(seed)
    plots = rng.permutation(np.arange((side // 10) ** 2) % n_classes).reshape(side // 10, -1)
    truth = np.kron(plots, np.ones((10, 10), int))
    return spectra(n_classes)[truth] + rng.normal(0, noise, (side, side, 24)), truth + 1


def test_smoothing_recovers_fields_that_noise_hides_and_can_be_turned_off():
    cube, truth = fields(6, noise=1000)
    per_pixel = subspectra.cluster(cube, 6, truth=truth, smoothing=0)
    assert subspectra.cluster(cube, 6, truth=truth).scores.oa > per_pixel.scores.oa + 0.05
    assert not any("smoothed" in note for note in per_pixel.notes)


def test_a_scene_of_mixed_pixels_is_not_smoothed():
    shares = gaussian_filter(np.random.default_rng(0).random((60, 60, 4)), (1, 1, 0))
    assert "not smoothed" in subspectra.cluster(shares @ spectra(4), 4).notes[0]


@pytest.mark.parametrize("n_classes", [3, 8, 20])
def test_the_number_of_clusters_is_found(n_classes):
    cube, truth = fields(n_classes, noise=40, side=80)
    result = subspectra.cluster(cube, truth=truth)
    assert result.n_clusters == n_classes == max(result.k_scores, key=result.k_scores.get)
    assert result.scores.oa > 0.99


def test_scale_band_order_and_transposition_do_not_matter():
    cube = fields(5, noise=200)[0]
    labels = subspectra.cluster(cube, 5).labels
    changed = subspectra.cluster(cube.transpose(1, 0, 2)[..., ::-1] * 1e-4, 5).labels
    assert (labels == changed.T).mean() > 0.99


def test_errors_have_low_confidence():
    cube, truth = fields(6, noise=1000)
    result = subspectra.cluster(cube, 6, truth=truth)
    wrong = result.labels != result.scores.clusters[result.scores.matches][truth - 1]
    assert (
        wrong[result.confidence <= np.quantile(result.confidence, 0.1)].mean()
        > 2 * wrong.mean()
        > 0
    )


@pytest.mark.parametrize("shape", [(1, 1, 5), (1, 40, 5), (3, 3, 1), (10, 10, 30), (40, 40, 2)])
@pytest.mark.parametrize("n_clusters", [1, "auto"])
def test_tiny_scenes_get_a_map(shape, n_clusters):
    result = subspectra.cluster(np.random.default_rng(0).random(shape) + 1, n_clusters)
    assert set(result.labels.ravel()) == set(range(1, result.n_clusters + 1))
    assert np.isfinite(result.confidence).all()
    assert np.isfinite(result.distance).all()


def test_a_scene_without_noise_is_exact():
    cube, truth = scene(noise=0)
    result = subspectra.cluster(cube, truth=truth)
    assert (result.n_clusters, result.scores.oa) == (3, 1)
