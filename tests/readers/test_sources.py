from pathlib import Path

import pytest
from pydantic import ValidationError

from subspectra.errors import InputError
from subspectra.readers.options import DataOptions, root_source
from subspectra.readers.sources import data_paths, expand, truth_paths


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def names(paths):
    return [path.name for path in paths]


def test_companions_are_listed():
    touch(
        "a.hdr", "a.img", "a.img.aux.xml", "b.tif", "b.tfw", "c.shp", "c.dbf", "c.prj", "d/x/1.png"
    )
    options = DataOptions(data="a.hdr", views={"b": "b.tif"}, mask="c.shp", truth="d")
    assert names(data_paths(options)) == [
        *("a.hdr", "a.img", "a.img.aux.xml", "b.tif", "b.tfw", "c.shp", "c.prj", "c.dbf")
    ]
    assert names(truth_paths(options)) == ["1.png"]


def test_globs_sort_naturally_and_skip_sidecars():
    touch("t10.img", "t10.hdr", "t2.img", "t2.img.hdr", "t2.img.aux.xml")
    assert list(map(str, expand("t*::v"))) == ["t2.img::v", "t10.img::v"]


def test_brackets_are_literal_where_the_path_exists(tmp_path):
    touch("run [1]/a[2].npy", "run [1]/a2.npy", "run 1/a3.npy")
    base = tmp_path / "run [1]"
    for source, expected in {"a[2].npy": ["a[2].npy"], "a[0-9].npy": ["a2.npy"]}.items():
        assert names(data_paths(DataOptions(data=source).rooted(base))) == expected
    assert names(data_paths(DataOptions(data="run [1]/a?.npy"))) == ["a2.npy"]


@pytest.mark.parametrize(("source", "cause"), [("a.tif", "does not exist"), ("*.tif", "No file")])
def test_missing_files(source, cause):
    with pytest.raises(InputError, match=cause):
        data_paths(DataOptions(data=source))


def test_rooting_keeps_names_and_round_trips(tmp_path):
    options = DataOptions(
        data=["a.mat::x/0"],
        views={"b": Path("b")},
        window={"rows": [1, 2]},
        table={"label_column": 0, "id_column": False},
    ).rooted(tmp_path)
    assert (options.data, options.views) == ([f"{tmp_path}/a.mat::x/0"], {"b": f"{tmp_path}/b"})
    again = DataOptions(**options.model_dump(mode="json"))
    assert again == options == options.rooted(Path("elsewhere"))
    assert again.table.label_column is not False
    assert root_source("~/a", tmp_path) == str(Path.home() / "a")


@pytest.mark.parametrize(
    "options",
    [{"data": None}, {"window": {"rows": [5, 5]}}, {"window": {"rows": [0, 5], "x": [0, 1]}}],
)
def test_invalid_options(options):
    with pytest.raises(ValidationError):
        DataOptions(**{"data": "a"} | options)
