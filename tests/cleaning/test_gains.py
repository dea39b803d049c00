import numpy as np
from rasterio import Affine

import subspectra
from planted import TRANSFORM, spectra, write_geotiff


def test_overlapping_lines_agree_despite_a_gain(tmp_path):
    levels = np.repeat([1.0, 1.1, 1.21], 10)[:, None, None]  # classes that a gain would confuse
    cube = (spectra(1)[0] * levels + np.random.default_rng(0).normal(0, 5, (30, 60, 24))).astype(
        "f4"
    )
    write_geotiff(tmp_path / "a.tif", cube[:, :40])
    write_geotiff(tmp_path / "b.tif", cube[:, 20:] * 1.1, TRANSFORM @ Affine.translation(20, 0))

    def agreement(**settings):
        labels = subspectra.cluster(tmp_path / "*.tif", 3, "kmeans", **settings).labels
        return (labels["a"][:, 20:] == labels["b"][:, :20]).mean()

    assert agreement() == 1
    assert agreement(equalize_gains=False) < 0.7
