import numpy as np

import subspectra
from planted import scene


def test_unflagged_noisy_bands_are_dropped_unless_that_is_turned_off():
    cube, truth = scene()
    cube[..., [9, 10, 23]] = np.random.default_rng(1).normal(0, 2e4, (*truth.shape, 3))
    result = subspectra.cluster(cube, 3, "kmeans", truth=truth)
    assert result.dropped_bands == {"noisy": (9, 10, 23)}
    assert result.scores.oa == 1
    assert subspectra.cluster(cube, 3, "kmeans", truth=truth, drop_noisy=False).scores.oa < 0.5


def test_a_narrow_feature_with_structure_on_the_ground_stays():
    cube = scene()[0]
    cube[:15, :, 12] += 5000
    assert subspectra.cluster(cube, 3, "kmeans").dropped_bands == {}


def test_bands_that_are_no_smooth_curve_all_stay():
    cube = np.random.default_rng(0).normal(size=(20, 20, 30))
    assert subspectra.cluster(cube, 2, "kmeans").dropped_bands == {}
