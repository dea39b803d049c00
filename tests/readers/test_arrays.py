import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from readers.files import pixels
from subspectra.errors import InputError
from subspectra.readers.arrays import as_dataset, as_truth


@pytest.mark.parametrize("arrange", [np.asarray, np.asfortranarray, lambda c: c.astype(">i2")[::2]])
def test_cubes_are_not_copied(cube, arrange):
    given = arrange(cube)
    data = as_dataset(given)
    given += 1
    np.testing.assert_array_equal(pixels(data), given)
    assert data.first.values.dtype == np.int16


def test_masked_values_become_nan(cube):
    masked = np.ma.masked_less(cube, 500)
    np.testing.assert_array_equal(pixels(as_dataset(masked)), np.where(cube < 500, np.nan, cube))
    assert np.isnan(as_dataset(masked[0]).first.values).sum() == masked[0].mask.sum()


def test_views_of_every_kind(cube, classes):
    frame = pd.DataFrame({"a": pd.array([1, None, 3]), "b": [0.5, 1, 2]})
    first, second = as_dataset([frame, sparse.eye(3)]).views.values()
    np.testing.assert_array_equal(first.values, [[1, 0.5], [np.nan, 1], [3, 2]])
    assert isinstance(second.values, sparse.csr_array)
    assert as_dataset([[1, 2], [3, 4], [5, 6]]).first.values.shape == (3, 2)
    scene = as_dataset({"hsi": cube, "lidar": classes})
    np.testing.assert_array_equal(pixels(scene, "lidar")[..., 0], classes)
    assert as_dataset(scene) is scene


@pytest.mark.parametrize(
    "data",
    [
        [],
        np.ones(3),
        np.ones((0, 3)),
        np.ones((3, 3), complex),
        [np.ones((3, 2)), np.ones((4, 2))],
        [[1, 2], [3]],
        pd.DataFrame({"a": [1], "tree": ["oak"]}),
        pd.DataFrame({"a": [1], "label": [0]}),
        "scene.hdr",
    ],
)
def test_unusable_arrays(data):
    with pytest.raises(InputError):
        as_dataset(data)


def test_zero_is_a_class_only_without_a_grid(cube, classes):
    assert as_truth(classes, as_dataset(cube)).names == ("1", "2", "5")
    table = as_dataset(np.eye(3))
    assert as_truth([0, 7, 0], table).labels.tolist() == [1, 2, 1]
    truth = as_truth(["s10", None, "s2"], table)
    assert (truth.labels.tolist(), truth.names) == ([2, 0, 1], ("s2", "s10"))
    with pytest.raises(InputError, match="10×12, but the data needs 12×10"):
        as_truth(classes.T, as_dataset(cube))


def test_no_format_library_is_imported_unless_needed():
    heavy = {"rasterio", "h5py", "scipy.io", "zarr", "pandas", "sklearn", "torch", "pyogrio", "PIL"}
    program = f"""
import sys
import subspectra.readers.arrays, subspectra.readers.load
assert not {heavy} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", program], check=True)
