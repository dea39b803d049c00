from dataclasses import replace

import numpy as np
import pytest

from planted import scene
from subspectra import SubspectraError
from subspectra.readers.arrays import as_dataset
from subspectra.stages import clean


def cleaning(values, **facts):
    data = as_dataset(values)
    data = replace(data, views={"data": replace(data.first, **facts)})
    return data, clean.run(data, False, {}, True, "none")


def cleaned(values, **facts):
    data, record = cleaning(values, **facts)
    return record.applied_to(data)


@pytest.mark.parametrize(
    ("fill", "nodata"), [(np.nan, None), (np.inf, None), (-3.4e38, None), (-9999, -9999)]
)
def test_a_missing_value_makes_its_pixel_no_data(fill, nodata):
    cube = scene()[0]
    cube[0, 1, 5] = cube[0, 3] = fill
    data = cleaned(cube, nodata=nodata)
    assert np.flatnonzero(~data.valid).tolist() == [1, 3]
    assert (np.abs(np.asarray(data.first.values)) < 1e4).all()


def test_empty_and_constant_bands_go_and_their_pixels_stay():
    cube = scene()[0]
    cube[..., 2] = cube[:10, :, 3] = -9999
    cube[..., 7] = 0
    data = cleaned(cube, nodata=-9999)
    assert data.valid.all()
    assert cleaning(cube, nodata=-9999)[1].recipe.bands["data"].dropped == {
        "no data": (2, 3),
        "constant": (7,),
    }
    assert (np.asarray(data.first.values) == np.delete(cube, [2, 3, 7], 2).reshape(-1, 21)).all()


@pytest.mark.parametrize("nodata", [0, None])
def test_zero_is_fill_only_in_every_band_at_once(nodata):
    cube = scene()[0]
    cube[0, 0] = cube[0, 1, 4] = 0
    assert np.flatnonzero(~cleaned(cube, nodata=nodata).valid).tolist() == [0]


def test_a_row_of_zeros_is_a_sample_in_a_table():
    assert cleaned(np.eye(20, 12)).valid.all()


def test_values_become_physical():
    data = cleaned(np.array([[10, 20], [30, 50]]), scale=np.array([0.5, 2]), offset=np.ones(2))
    assert np.asarray(data.first.values).tolist() == [[6, 41], [16, 101]]


def test_a_scene_without_data_is_refused():
    with pytest.raises(SubspectraError, match="no valid pixel"):
        cleaned(np.full((4, 4, 3), np.nan))


def test_a_blank_scene_is_refused_unless_one_pixel_differs(small_blocks):
    small_blocks()
    cube = np.full((40, 40, 3), 5.0)
    with pytest.raises(SubspectraError, match="nothing to cluster"):
        cleaned(cube)
    cube[-1, -1] = 6
    assert cleaned(cube).valid.all()
