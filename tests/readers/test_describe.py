import json
from pathlib import Path

import numpy as np

from readers.files import write_envi, write_tiff
from subspectra.readers.describe import describe, format_description
from subspectra.readers.options import DataOptions


def described(data, **options):
    facts = describe(DataOptions(data=data, **options))
    assert json.loads(json.dumps(facts, allow_nan=False)) == facts
    return facts, format_description(facts)


def test_scene_lists_dropped_and_empty_bands(cube):
    cube[..., 3:5] = -1
    facts, text = described(write_tiff("a.tif", cube, nodata=-1), bands={"drop": [0]})
    expected = {"kind": "scene", "rows": 12, "cols": 10, "bands": 6, "n_samples": 120, "nodata": -1}
    assert facts.items() >= (expected | {"dropped_bands": [0, 3, 4], "crs": "EPSG:32633"}).items()
    assert facts["views"] == [{"name": "spectra", "n_features": 6}]
    assert "3–4 (no data" in text
    assert "x 400000 to 400300" in text


def test_empty_rows_condemn_no_band():
    facts, _ = described(write_tiff("a.tif", np.full((3, 4, 5), np.nan), nodata=np.nan))
    assert (facts["dropped_bands"], facts["nodata"]) == ([], None)


def test_labels_and_libraries_are_not_scenes(cube, classes):
    np.save("vector.npy", classes.ravel())
    np.save("map.npy", classes.repeat(10, axis=0))
    Path("labels.csv").write_text("id,class\na,oak\nb,ash\nc,oak\n")
    library = write_envi("a.sli", cube[0], extra="file type = ENVI Spectral Library")
    for name in (write_tiff("gt.tif", classes), "vector.npy", "map.npy", "labels.csv", library):
        assert "not a scene" in described(name)[1]
    assert described("gt.tif")[0]["classes"] == ["1", "2", "5"]


def test_views_with_truth():
    np.savez("a.npz", X1=np.eye(4)[:, :2], X2=np.eye(4)[:, :3], y=[0, 1, 0, 1])
    facts, text = described("a.npz", truth="a.npz")
    assert (facts["kind"], facts["n_samples"], facts["classes"]) == ("views", 4, ["0", "1"])
    assert "X1 (2), X2 (3)" in text
