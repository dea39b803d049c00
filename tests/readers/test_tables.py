import csv
import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from readers.files import read, refusal, truth_names

VALUES = np.random.default_rng(0).normal(0, 50, (12, 9)).round(4)


def table(text, name="a.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    width=st.integers(2, 9),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", ",,"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    parts=st.sets(st.sampled_from(["title", "header", "ids", "labels", "gaps", "trailing"])),
)
def test_every_dialect_gives_the_table(width, marks, newline, encoding, quoting, parts):
    delimiter, decimal = marks
    rows = [[str(value).replace(".", decimal) for value in row] for row in VALUES[:, :width]]
    header = [f"größe {n}" for n in range(width)]
    ids, labels = [f"s{n}" for n in range(12)], ["oak", "ash, old", "elm"] * 4
    if "ids" in parts:
        header, rows = ["id", *header], [[name, *row] for name, row in zip(ids, rows, strict=True)]
    if "labels" in parts:
        header, rows = [*header, "tree"], [[*r, name] for r, name in zip(rows, labels, strict=True)]
    if "gaps" in parts:
        rows = [*rows[:3], [], [""] * len(header), *rows[3:], []]
    rows = [["Survey of 2024"], []] * ("title" in parts) + [header] * ("header" in parts) + rows
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=newline, quoting=quoting)
    writer.writerows(row + [""] * ("trailing" in parts) for row in rows)
    Path("a.csv").write_bytes(text.getvalue().encode(encoding))
    data = read("a.csv")
    np.testing.assert_array_equal(data.first.values, VALUES[:, :width])
    assert data.sample_ids == (tuple(ids) if "ids" in parts else None)
    if "labels" in parts:
        assert truth_names("a.csv", "a.csv") == labels


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n1.234,5;−2\n1 000;3,5\n", [[1234.5, -2], [1000, 3.5]]),
        ('a,b\n"1,234.5",2\n1e-3,3.5\n', [[1234.5, 2], [0.001, 3.5]]),
        ("a,b\n1.5,\nNA,2.5\n", [[1.5, np.nan], [np.nan, 2.5]]),
        ("# a b\n  1.5   2\n 3.5  4\n", [[1.5, 2], [3.5, 4]]),
        ("sep=;\na;b\n1;2\n3;4\n", [[1, 2], [3, 4]]),
        (",a,b\n0,1.5,2\n1,3.5,4\n", [[1.5, 2], [3.5, 4]]),
        ("0,1\n0.5,2.5\n3.5,4.5\n", [[0.5, 2.5], [3.5, 4.5]]),
        ('"a" "b"\n"r1" 1.5 2\n"r2" 3.5 4\n', [[1.5, 2], [3.5, 4]]),
        ("name,a,b\nx,1.5,2\nz,3.5,4\nTotal,5,6\n", [[1.5, 2], [3.5, 4]]),
        ("x,y\n1.5,2\n3.5,4\n", [[1.5, 2], [3.5, 4]]),
        ("a,b\ncm,kg\n1.5,2\n3.5,4\n4.5,6\n", [[1.5, 2], [3.5, 4], [4.5, 6]]),
        ("average,1.5\ngood,2.5\naverage,3.5\n", [[1.5], [2.5], [3.5]]),
    ],
)
def test_ways_of_writing(text, expected):
    np.testing.assert_array_equal(read(table(text)).first.values, expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1.5,2\n\n3.5,oops\n4.5,6\n", "row 4, column 2 (b): 'oops'"),
        ("1.5,oops,3.5\n2.5,3.5,4.5\n4.5,6,7.5\n", "row 1, column 2: 'oops'"),
        ("a,b\n1.5,20%\n2.5,30%\n", "'20%' is not a number"),
        ("a,b,c\n1.5,2,3\n2.5,3,4\n4.5,6", "row 4, has 2 cells"),
        ("a;b\n1,234;5\n2,345;6\n", "`table.decimal`"),
        ("0,1,2\n5,3,9\n7,1,4\n", "`table.header`"),
        ("height\n1,5\n2,25\n", "one column with decimal commas"),
        ("a,b\n", "no column of numbers"),
    ],
)
def test_doubts_and_faults_are_named(text, cause):
    assert cause in refusal(table(text))


def test_overrides_settle_doubts():
    found = read(table("a;b\n1,234;5\n"), table={"decimal": ","}).first.values
    assert found.tolist() == [[1.234, 5]]
    assert read(table("0,1,2\n5,3,9\n7,1,4\n"), table={"header": False}).n_samples == 3
    Path("a.csv").write_bytes("größe,b\n1.5,2\n".encode("cp1252"))
    assert "`table.encoding`" in refusal("a.csv")
    assert read("a.csv", table={"encoding": "cp1252"}).n_samples == 1


def test_wavelengths_in_the_header():
    wavelengths = list(range(400, 850, 50))
    Path("a.csv.gz").write_bytes(gzip.compress(lines([wavelengths, *VALUES]).encode()))
    view = read("a.csv.gz", bands={"range_nm": [450, 600]}).first
    assert view.wavelengths_nm.tolist() == [450, 500, 550, 600]
    np.testing.assert_array_equal(view.values, VALUES[:, 1:5])


def test_unnamed_class_column_never_leaks():
    by_class = np.repeat([0, 1, 2], 4)
    table(lines([[*range(9), 0], *np.column_stack([VALUES, by_class])]))
    np.testing.assert_array_equal(read("a.csv").first.values, VALUES)
    assert truth_names("a.csv", "a.csv") == list(map(str, by_class))
    table(lines(np.column_stack([VALUES, [0, 1, 2] * 4])))
    assert "Set `table.label_column` to 9" in refusal("a.csv")
    assert read("a.csv", table={"label_column": -1}).first.n_features == 9
    assert read("a.csv", table={"label_column": False}).first.n_features == 10


def test_truth_column_cannot_be_a_feature():
    table("a,grade,b\n1.5,1,2.5\n2.5,2,3.5\n")
    assert "would also be a feature" in refusal("a.csv", truth="a.csv::grade")
    assert truth_names("a.csv", "a.csv::grade", table={"label_column": "grade"}) == ["1", "2"]
    assert read("a.csv", table={"ignore_columns": ["a", 1]}).first.values.tolist() == [[2.5], [3.5]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0\n1\n0\n", ["0", "1", "0"]),
        ("0,1,0\n", ["0", "1", "0"]),
        ("label\n2.0\nNA\n10\n", ["2", "", "10"]),
        ("bare soil\nwater\nbare soil\n", ["bare soil", "water", "bare soil"]),
        ("id,kind\nr,oak\np,ash\nq,\nunused,oak\n", ["ash", "", "oak"]),
    ],
)
def test_label_files(text, expected):
    table("id,a\np,1.5\nq,2.5\nr,3.5\n")
    assert truth_names("a.csv", table(text, "y.csv")) == expected


def test_a_named_column_need_only_be_in_one_view():
    views = {"a": table("a,depth\n1.5,2\n2.5,3\n"), "b": table("b\n1.5\n2.5\n", "b.csv")}
    data = read(views=views, table={"ignore_columns": ["depth"]})
    assert [view.n_features for view in data.views.values()] == [1, 1]
    assert "Did you mean 'depth'?" in refusal(views=views, table={"label_column": "dept"})


def test_spectra_in_columns():
    table("Wavelength;grass;sand\n400,5;0,1;0,3\n410,5;0,2;0,4\n")
    assert "`samples_in`" in refusal("a.csv")
    data = read("a.csv", samples_in="columns")
    assert data.first.values.tolist() == [[0.1, 0.2], [0.3, 0.4]]
    assert data.first.wavelengths_nm.tolist() == [400.5, 410.5]
    assert data.sample_ids == ("grass", "sand")


def test_the_truth_needs_every_id():
    table("id,a\np,1.5\nq,2.5\n")
    assert "sample 'q'" in refusal("a.csv", truth=table("id,class\np,1\nz,2\n", "y.csv"))


def test_workbook():
    book = Workbook()
    rows = [["Survey"], [], [None, "id", "a", "class"], [None, "p", 1.234, "oak"]]
    for row in [*rows, [None, "q", 2.345, "ash"]]:
        book.active.append(row)
    book.create_sheet("Notes").append(["Measured in May"])
    book.save("a.xlsx")
    assert read("a.xlsx").first.values.tolist() == [[1.234], [2.345]]
    assert truth_names("a.xlsx", "a.xlsx::class") == ["oak", "ash"]
    book.create_sheet("More").append([7.5, 8.5])
    book.save("a.xlsx")
    assert "Sheet, More" in refusal("a.xlsx")
    assert read("a.xlsx::More").first.values.tolist() == [[7.5, 8.5]]
