"""From a glob or a sample sheet to runs."""

import pytest
from openpyxl import Workbook

from subspectra.config import anchored, expand
from subspectra.errors import SubspectraError

CLEAN = """\
name,data,n_clusters,method,fit.keep,window.rows,normalize
007,raw/a b.tif,3,egcsc,0.5,"[0, 9]",none
é,raw/b.tif,,,,,snv
"""


def runs_of(folder, **config):
    return expand(anchored(config, folder))


def from_sheet(folder, text, encoding="utf-8", **batch):
    (folder / "sheet.csv").write_text(text, encoding=encoding)
    return runs_of(folder, batch={"sheet": "sheet.csv", **batch})


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_a_row_overrides_the_defaults_and_the_runs(tmp_path):
    defaults = {"n_clusters": 8, "truth": "gt/{name}.tif", "window": {"cols": [1, 5]}}
    first, second = from_sheet(tmp_path, CLEAN, defaults=defaults)
    assert (first.folder, second.folder) == ("007/default/seed-0", "é/default/seed-0")
    assert (first.dataset.n_clusters, second.dataset.n_clusters) == (3, 8)
    assert (first.dataset.window.rows, first.dataset.window.cols) == ((0, 9), (1, 5))
    assert second.dataset.window.rows is None
    assert (first.settings.method, first.settings.fit) == ("egcsc", {"keep": 0.5})
    assert (second.settings.method, second.settings.fit) == ("auto", {})
    assert first.dataset.data == str(tmp_path / "raw" / "a b.tif")
    assert first.dataset.truth == str(tmp_path / "gt" / "007.tif")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Survey of May\n\n" + CLEAN + "\n,,,,,,\n# checked twice\n",
        "Sample;File;K;Method;fit.keep;window.rows;Normalize\n"
        "007;raw\\a b.tif;3,0;egcsc;0,5;[0, 9];None\né;raw\\b.tif;NA;;#N/A;;snv\n",
        "".join(f"{n},{line}\n" for n, line in zip(["", 0, 1], CLEAN.splitlines(), strict=True)),
    ],
    ids=["Windows", "title and remark", "German Excel", "pandas"],
)
def test_a_sheet_as_people_save_it_reads_the_same(tmp_path, text):
    assert from_sheet(tmp_path, text) == from_sheet(tmp_path, CLEAN)


def test_a_workbook_and_another_encoding_read_the_same(tmp_path):
    book = Workbook()
    book.active.append(CLEAN.splitlines()[0].split(","))
    book.active.append(["007", "raw/a b.tif", 3, "egcsc", 0.5, "[0, 9]", "none"])
    book.active.append(["é", "raw/b.tif", None, None, None, None, "snv"])
    book.save(tmp_path / "sheet.xlsx")
    clean = from_sheet(tmp_path, CLEAN)
    assert runs_of(tmp_path, batch={"sheet": "sheet.xlsx"}) == clean
    (tmp_path / "sheet.csv").write_text(CLEAN, encoding="cp1252")
    assert runs_of(tmp_path, batch={"sheet": "sheet.csv", "encoding": "cp1252"}) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,image\na,a.tif", "no column called data"),
        ("data,n_cluster\na.tif,3", "Did you mean n_clusters"),
        ("data,sensor\na.tif,A", "'sensor'.*batch.ignore_columns"),
        ("data,k,n_clusters\na.tif,3,3", "several columns for n_clusters"),
        ("data,k\na.tif,3\nb.tif,six", "row 3: n_clusters cannot be 'six'"),
        ("data,device\na.tif,gpu", "row 2: device cannot be 'gpu'"),
        ("name,data\nA,a.tif\na,b.tif", "row 3: the name 'a' is taken by .*row 2"),
        ("name,data\n../a,a.tif", "row 2: .*cannot hold a slash"),
        ("data,k\na.tif,3\n,4", "row 3 names no file"),
        ("data,window.rows\na.tif,[0, 9]\nb.tif,", "row 2 has a cell in a column without a title"),
        ("data;smoothing\na.tif;1,250", "row 2, 1,250 may be a fraction"),
        ("name,data\na,a.tif\nTotal,", "row 3: it names no file"),
        ("data,k\n", "no rows below its header"),
        ("data\nné.tif", "set `batch.encoding`"),
    ],
)
def test_a_mistake_in_a_sheet_is_named(tmp_path, text, message):
    with pytest.raises(SubspectraError, match=message):
        from_sheet(tmp_path, text, "cp1252")


def test_listed_columns_are_passed_over_and_files_name_their_rows(tmp_path):
    text = "data,Sensor,Notes\nx/cube.hdr,A,hazy\ny/cube.hdr,B,\nz.mat::a,,\nlines/*.tif,,"
    runs = from_sheet(tmp_path, text, ignore_columns=["sensor"])
    assert [run.dataset_name for run in runs] == ["x_cube", "y_cube", "z", "lines"]


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ("one/*", ["line_2", "line_10"]),
        (["one/line_2.hdr", "one/line_2.img"], ["line_2"]),
        ("*/line_10.*", ["one_line_10"]),
        (["one/line_2.img", "two/line_2.img"], ["one_line_2", "two_line_2"]),
    ],
)
def test_each_file_is_a_dataset_with_a_lasting_name(tmp_path, files, names):
    touch(tmp_path, "one/line_10.tif", "one/line_2.hdr", "one/line_2.img", "two/line_2.img")
    assert [run.dataset_name for run in runs_of(tmp_path, batch={"files": files})] == names
