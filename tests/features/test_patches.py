from dataclasses import replace

import numpy as np

from subspectra.features.patches import Patches
from subspectra.readers.arrays import as_dataset


def test_patches_reflect_at_the_border_and_leave_no_seam(small_blocks):
    small_blocks()
    cube = np.random.default_rng(0).random((13, 11, 2), np.float32)
    view = as_dataset(cube).mapped(Patches(5))
    assert len(view.values.spans) > 3
    padded = np.pad(cube, ((2, 2), (2, 2), (0, 0)), mode="reflect")
    expected = [padded[r : r + 5, c : c + 5].ravel() for r in range(13) for c in range(11)]
    assert (np.asarray(view.values) == expected).all()


def test_a_hole_is_filled_with_the_centre_pixel():
    cube = np.arange(9, dtype=np.float32).reshape(3, 3, 1)
    data = replace(as_dataset(cube), valid=np.arange(9) != 2)
    assert np.asarray(data.mapped(Patches(3)).values)[4].tolist() == [0, 1, 4, 3, 4, 5, 6, 7, 8]
