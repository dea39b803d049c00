import numpy as np
import pytest

import subspectra
from planted import scene, write_geotiff
from subspectra.cleaning.calibration import References
from subspectra.readers.arrays import as_dataset


@pytest.fixture
def bench():
    """Reflectance, its classes, and what a camera with uneven elements records."""
    cube, truth = scene(noise=5)
    rng = np.random.default_rng(0)
    response, dark = rng.uniform(2e4, 6e4, cube.shape[1:]), rng.uniform(500, 900, cube.shape[1:])

    def scan(reflectance):
        return np.rint(dark + response * reflectance).astype(np.uint16)

    blank = np.zeros((5, 1, 1))
    return cube / 4000, truth, scan(cube / 4000), scan(blank + 1), scan(blank)


def test_reflectance_is_recovered_also_in_a_window_of_some_bands(bench, tmp_path):
    reflectance, _, counts, white, dark = bench
    path = write_geotiff(tmp_path / "scan.tif", counts)
    data = subspectra.read(path, window={"cols": [5, 20]}, bands={"drop": [0]})
    found = References.fit(as_dataset(white), as_dataset(dark)).applied_to(data).first.values
    np.testing.assert_allclose(found, reflectance[:, 5:20, 1:].reshape(-1, 23), rtol=0, atol=1e-4)


def test_a_dead_element_gives_no_data_and_the_model_calibrates_again(bench):
    _, truth, counts, white, dark = bench
    white[:, 7, 3] = dark[:, 7, 3]
    result = subspectra.cluster(counts, 3, white=white, dark=dark)
    assert ((result.labels == 0) == (np.arange(36) == 7)).all()
    assert np.isfinite(result.spectra).all()
    assert subspectra.score(np.delete(truth, 7, 1), np.delete(result.labels, 7, 1)).oa == 1
    assert (subspectra.apply(result.model, counts).labels == result.labels).all()
    dimmer = subspectra.apply(result.model, counts / 2, white=white / 2, dark=dark / 2)
    assert (dimmer.labels == result.labels).all()


def test_a_reference_of_another_width_is_refused(bench):
    with pytest.raises(subspectra.SubspectraError, match="white reference has 30 columns"):
        subspectra.cluster(bench[2], 3, white=bench[3][:, :30])
