import numpy as np
import pytest

import subspectra
from planted import scene, spectra


def test_a_bands_first_array_is_not_taken_for_a_scene_of_other_bands(tmp_path):
    cube = np.random.default_rng(0).random((30, 40, 5)) @ spectra(5, np.linspace(450, 2400, 100))
    np.save(tmp_path / "last.npy", cube)
    np.save(tmp_path / "first.npy", np.moveaxis(cube, 2, 0))
    with pytest.raises(subspectra.SubspectraError, match="band_axis"):
        subspectra.read(tmp_path / "first.npy")
    for data in (
        subspectra.read(tmp_path / "last.npy"),
        subspectra.read(tmp_path / "first.npy", band_axis=0),
    ):
        assert (np.asarray(data.first.values) == cube.reshape(-1, 100)).all()


@pytest.mark.parametrize("noise", [0, 0.01, 1])
def test_uniform_regions_of_jagged_spectra_raise_no_doubt(tmp_path, noise):
    rng = np.random.default_rng(0)
    cube = rng.random((4, 20))[scene()[1]] + rng.normal(0, noise, (30, 36, 20))
    np.save(tmp_path / "scene.npy", cube)
    assert subspectra.read(tmp_path / "scene.npy").shapes == [(30, 36)]
