"""What a release stored must keep opening. Never rewrite a released folder: add a new one."""

import json
from pathlib import Path

import numpy as np
import pytest

import brief
import subspectra
from planted import blobs, pictures, scene, subspaces
from subspectra.config import anchored, expand, read_config

RELEASED = sorted(Path(__file__).parent.glob("format-*"))


def inputs():
    cube, truth = scene(rows=12, cols=15, noise=60)
    samples = subspaces(n_each=15, n_features=12)[0]
    holed = blobs(12)[0]
    holed[0][:4] = holed[1][4:8] = np.nan
    return {
        "bench": np.pad(cube, ((2, 2), (2, 2), (0, 0)), constant_values=50),
        "patches": [cube, truth + cube[..., 0] / 1e4],
        "derived": cube,
        "table": [samples[:, :6], samples[:, 6:]],
        "holes": holed,
        "codes": holed,
        "halves": samples,
        "pictures": pictures(10)[0],
        "voted": samples,
    }


def write_release(folder):
    """Between them, these models hold every kind of step."""
    few = {"n_components": 2, "max_exact": 40, "n_representatives": 40}
    settings = {
        "bench": {
            "white": np.full((2, 19, 24), 5000),
            "dark": np.full((2, 19, 24), 10),
            "mask_rules": {"thresholds": [{"band": 0, "above": 0}], "remove_background": True},
            "normalize": "snv",
            "smoothing": 1,
            "majority_filter": 3,
            "min_patch_size": 2,
            "unclassified_above": 5,
        },
        "patches": {"method": "egcsc", "features": few | {"patch_size": 3}},
        "derived": {"method": "csmsc", "features": few},
        "table": {},
        "holes": {},
        "codes": {"method": "sure", "fit": brief.SURE | {"hidden_size": 8}},
        "halves": {"method": "sure", "fit": brief.SURE | {"hidden_size": 8}},
        "pictures": {"method": "ncsc", "pretrain": {"channels": [2, 2], "steps": 60}},
        "voted": brief.RUC,
    }
    labels = {}
    for name, data in inputs().items():
        result = subspectra.cluster(data, 2 if name == "bench" else 3, **settings[name])
        if name == "bench":
            result = result.edited({1: {"split_into": 2}, 2: {"name": "Bark"}})
        result.model.save(folder / f"{name}.zarr")
        labels[name] = result.labels.tolist()
    (folder / "labels.json").write_text(json.dumps(labels))


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_released_model_gives_its_labels(folder):
    expected = json.loads((folder / "labels.json").read_text())
    for name, labels in expected.items():
        found = subspectra.apply(folder / f"{name}.zarr", inputs()[name]).labels
        assert np.mean(found == labels) > 0.98, name


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_released_config_is_understood(folder):
    runs = expand(anchored(read_config(folder / "config.yaml"), folder))
    assert len(runs) == 3 * (3 + 3)
