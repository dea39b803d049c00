import numpy as np
import pytest

import subspectra
from planted import WAVELENGTHS, scene, spectra, write_geotiff


@pytest.mark.parametrize("level", [100, 9000], ids=["dark belt", "white tray"])
def test_the_background_is_removed_and_the_edge_eroded(level):
    cube = np.random.default_rng(0).normal(level, 20, (40, 50, 24))
    cube[5:35, 7:43] = scene()[0]
    cube[:, 20] = np.nan  # a dead column is no edge
    result = subspectra.cluster(cube, 3, mask_rules={"remove_background": True, "erode": 2})
    expected = np.zeros((40, 50), bool)
    expected[7:33, 9:41] = True
    expected[:, 20] = False
    assert ((result.labels > 0) == expected)[:, np.r_[:20, 21:50]].all()
    moved = subspectra.apply(result.model, np.roll(cube, 3, axis=0))
    assert (moved.labels == np.roll(result.labels, 3, axis=0)).all()


@pytest.mark.parametrize("rule", ["index", "difference_nm", "band_nm", "band"])
def test_a_threshold_keeps_what_passes(tmp_path, rule):
    cube = scene()[0]
    near, red = (cube[..., np.abs(WAVELENGTHS - nm).argmin()] for nm in (800, 670))
    name, value = {
        "index": ("ndvi", (near - red) / (near + red)),
        "difference_nm": ([670, 800], (red - near) / (near + red)),
        "band_nm": (800, near),
        "band": (9, cube[..., 9]),
    }[rule]
    cut = float(value.mean())
    path = write_geotiff(tmp_path / "scene.tif", cube, wavelengths=WAVELENGTHS)
    data = subspectra.read(path, bands={"drop": [0]})
    result = subspectra.cluster(data, 2, mask_rules={"thresholds": [{rule: name, "above": cut}]})
    assert ((result.labels > 0) == (value > cut)).all()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"index": "ndvi", "above": 0}, "the data has none"),
        ({"band": 99, "above": 0}, "band 99"),
        ({"band": 1, "above": 1e9}, "leave nothing"),
        ({"band": 1}, "give above, below or both"),
    ],
)
def test_a_rule_that_cannot_work_is_explained(rule, message):
    with pytest.raises(subspectra.SubspectraError, match=message):
        subspectra.cluster(scene()[0], 2, mask_rules={"thresholds": [rule]})


@pytest.mark.parametrize(("normalize", "offset"), [("unit", 0), ("snv", 3000)])
def test_normalising_finds_materials_under_uneven_light(normalize, offset):
    truth = scene()[1]
    light = np.linspace(0.1, 1, 30)[:, None, None]
    cube = spectra(3)[truth - 1] * light + offset * light[::-1]
    assert subspectra.cluster(cube, 3, "kmeans", truth=truth).scores.oa < 0.8
    assert subspectra.cluster(cube, 3, "kmeans", truth=truth, normalize=normalize).scores.oa == 1
