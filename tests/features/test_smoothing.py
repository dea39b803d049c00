from dataclasses import replace

import numpy as np

from planted import scene
from subspectra.features import smoothing
from subspectra.features.smoothing import Smoothing
from subspectra.readers.arrays import as_dataset


def plain(cube, valid, step):
    for spacing, limit in step.passes:
        padded, known = np.pad(cube, [(spacing,) * 2] * 2 + [(0, 0)]), np.pad(valid, spacing)
        sums, totals = cube.copy(), np.ones(valid.shape)
        for row, col in set(np.ndindex(3, 3)) - {(1, 1)}:
            near = np.s_[row * spacing :, col * spacing :]
            other, there = (a[near][: len(cube), : cube.shape[1]] for a in (padded, known))
            squares = np.square(other - cube).sum(axis=2)
            weights = there / (1 + squares / limit) ** 2
            sums, totals = sums + weights[..., None] * other, totals + weights
        cube = sums / totals[..., None]
    return cube


def test_blocks_and_runs_give_the_plain_result(monkeypatch, small_blocks):
    small_blocks()
    monkeypatch.setattr(smoothing, "RUN_VALUES", 1)
    rng = np.random.default_rng(0)
    cube, valid = rng.normal(size=(450, 19, 3)), rng.random((450, 19)) < 0.8
    view = replace(as_dataset(cube), valid=valid.ravel()).mapped(
        step := Smoothing(tuple((spacing, 4.0) for spacing in smoothing.SPACINGS))
    )
    assert len(view.values.spans) == 3
    found = np.asarray(view.values)[valid.ravel()]
    np.testing.assert_allclose(found, plain(cube, valid, step)[valid], atol=1e-4)


def test_noise_goes_and_edges_and_thin_lines_stay():
    noisy, clean = scene(noise=25)[0], scene(noise=0)[0]
    noisy[12] += 1500
    clean[12] += 1500
    data = as_dataset(noisy)
    errors = np.asarray(data.mapped(Smoothing.fit(data, 1)).values) - clean.reshape(-1, 24)
    assert errors.std() < 6
    assert np.abs(errors).max() < 60
