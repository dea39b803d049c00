import numpy as np
import pytest
from scipy.io import savemat

import subspectra
from planted import scene, write_geotiff
from subspectra.readers.options import DataOptions
from subspectra.readers.truth import read_truth

PRESENT = [[True, True], [True, False], [False, True], [True, True]]


@pytest.fixture
def views(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("id,x,y\np,1.5,2\nq,2.5,1\nr,0.5,7\ns,3.5,3\n")
    return {name: tmp_path / f"{name}.csv" for name in "ab"}


@pytest.mark.parametrize(
    "text",
    [
        "1,1\n1,0\n0,1\n1,1\n",
        "0,1\n1,1\n1,0\n0,1\n1,1\n",
        "\ufeffb;a\r\nTRUE;TRUE\r\nFALSE;TRUE\r\nTRUE;FALSE\r\nyes;Yes\r\n\r\n",
        "id,a,b\ns,1,1\nr,0,1\nq,1,0\np,1,1\n",
        ",a,b\n0,1.0,1.0\n1,1.0,0.0\n2,0.0,1.0\n3,1.0,1.0\n",
    ],
)
def test_a_presence_table_however_it_is_saved(views, tmp_path, text):
    (tmp_path / "has.csv").write_text(text, encoding="utf-8", newline="")
    assert subspectra.read(views=views, presence=tmp_path / "has.csv").present.tolist() == PRESENT


def test_flags_from_variables_and_columns(views, tmp_path):
    savemat(tmp_path / "f.mat", {"presence": np.transpose(PRESENT), "paired": [1, 1, 1, 0]})
    data = subspectra.read(views=views, presence=tmp_path / "f.mat", paired=tmp_path / "f.mat")
    assert (data.present.tolist(), data.paired.tolist()) == (PRESENT, [True, True, True, False])
    (tmp_path / "f.csv").write_text("ok,flown\n1,1\n1,0\n0,1\n1,1\n")
    data = subspectra.read(views=views, presence={"b": f"{tmp_path}/f.csv::flown"})
    assert data.present.tolist() == [[True, True], [True, False], [True, True], [True, True]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,1\n1,\n0,1\n1,1\n", "holds an empty entry"),
        ("1,1\n1,0\n", "there are 4 samples"),
        ("id,a,b\ns,1,1\nr,0,1\nq,1,0\nz,1,1\n", "lacks some of the samples' ids"),
        ("a,b\n1,1\n1,x\n0,1\n1,1\n", "needs columns of flags"),
    ],
)
def test_unclear_flags_are_refused(views, tmp_path, text, message):
    (tmp_path / "has.csv").write_text(text)
    with pytest.raises(subspectra.SubspectraError, match=message):
        subspectra.read(views=views, presence=tmp_path / "has.csv")


def test_tables_with_different_rows_are_joined_by_id(views):
    views["a"].write_text("id,x,label\np,1.5,oak\nq,2.5,elm\nr,0.5,oak\n")
    views["b"].write_text("id,z\nt,9.5\nr,8.5\np,7.5\n")
    data = subspectra.read(views=views)
    assert data.sample_ids == ("p", "q", "r", "t")
    assert data.present.tolist() == [[True, True], [True, False], [True, True], [False, True]]
    assert data.views["b"].values[[0, 2, 3], 0].tolist() == [7.5, 8.5, 9.5]
    assert read_truth(DataOptions(views=views, truth=views["a"])).labels.tolist() == [2, 1, 2, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,z\nP,1.5\nQ,2.5\n", "shares no id"),
        ("id,z\n0,1.5\n1,2.5\n2,0.5\n", "name a `table.id_column`"),
    ],
)
def test_ids_that_cannot_join_are_refused(views, text, message):
    views["b"].write_text(text)
    with pytest.raises(subspectra.SubspectraError, match=message):
        subspectra.read(views=views)


def test_parts_that_repeat_an_id_cannot_join(views):
    with pytest.raises(subspectra.SubspectraError, match="2 rows for sample 'p'"):
        subspectra.read(views={"a": views["a"], "both": list(views.values())})


def test_a_scenes_view_is_absent_under_its_mask_and_beyond_its_edge(tmp_path):
    cube, truth = scene()
    clear = np.ones(truth.shape, np.uint8)
    clear[8:12] = 0
    data = subspectra.read(
        write_geotiff(tmp_path / "cube.tif", cube),
        views={"height": write_geotiff(tmp_path / "dsm.tif", truth[:10].astype("f4"))},
        presence={"spectra": write_geotiff(tmp_path / "clear.tif", clear)},
    )
    result = subspectra.cluster(data, 3, "kmeans")
    by_row = result.imputed.reshape(30, 36, 2).all(axis=1)
    assert np.flatnonzero(by_row[:, 0]).tolist() == [8, 9]
    assert np.flatnonzero(by_row[:, 1]).tolist() == list(range(12, 30))
    assert np.flatnonzero((result.labels == 0).any(axis=1)).tolist() == [10, 11]
