import numpy as np
import pytest

import subspectra
from planted import scene
from subspectra.review.edits_file import edits_in, read_edits, write_blank

CUBE, TRUTH = scene(n_classes=4)


@pytest.fixture(scope="module")
def result():
    return subspectra.cluster(CUBE, 4)


def test_merging_and_naming_keep_the_other_numbers(result):
    edited = result.edited(
        {1: {"merge_into": 2}, 2: {"merge_into": 4}, 4: {"name": "Forêt", "colour": "teal"}}
    )
    assert (edited.labels == np.where(result.labels == 3, 3, 4)).all()
    assert [(e.number, e.name) for e in edited.legend] == [(3, "Cluster 3"), (4, "Forêt")]
    assert edited.legend[1].colour == "#008080"
    np.testing.assert_allclose(edited.spectra[1], CUBE[result.labels != 3].mean(axis=0), rtol=1e-4)
    assert (subspectra.apply(edited.model, CUBE).labels == edited.labels).all()


@pytest.mark.parametrize("method", ["auto", "kmeans", "spectral"])
def test_a_split_parts_one_cluster_and_touches_no_other(method):
    coarse = subspectra.cluster(CUBE[:, :27], 2, method)
    mixed = next(n for n in (1, 2) if len(set(TRUTH[:, :27][coarse.labels == n])) == 2)
    edited = coarse.edited({mixed: {"split_into": 2, "name": "Crop"}, f"{mixed}b": {"name": "Rye"}})
    assert subspectra.score(TRUTH[:, :27], edited.labels).oa == 1
    assert (edited.labels == coarse.labels)[coarse.labels != mixed].all()
    assert {e.number: e.name for e in edited.legend}.items() >= {mixed: "Crop a", 3: "Rye"}.items()


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({9: {"name": "x"}}, "cluster 9"),
        ({1: {"merge_into": 2}, 2: {"merge_into": 1}}, "in a circle"),
        ({1: {"split_into": 2}, 2: {"merge_into": 1}}, "Choose from: .*1a, 1b"),
        ({1: {"split_into": 2}, "1b": {"split_into": 2}}, "Split 1 into more"),
        ({1: {"colour": "greenish"}}, "no colour"),
    ],
)
def test_an_impossible_edit_is_explained(result, edits, message):
    with pytest.raises(subspectra.SubspectraError, match=message):
        result.edited(edits)


def test_a_file_from_a_spreadsheet_reads_like_a_plain_one(tmp_path):
    plain, saved = tmp_path / "plain.csv", tmp_path / "saved.csv"
    plain.write_text('cluster,name,colour,merge_into\n1,"Eau, été",,\n2,,,1\n3,,,\n', "utf-8")
    text = "My legend;;;\n;;;\n"
    text += "Cluster;Name;Color;Merge into;Remarks\n1;Eau,\xa0été;;;sure\n2;;; 1.0\n3;;;\n;;;\n"
    saved.write_text(text, "utf-8-sig", newline="\r\n")
    assert read_edits(saved) == read_edits(plain)
    assert [(row["name"], row["merge_into"]) for row in read_edits(plain)] == [
        ("Eau, été", None),
        (None, "1"),
    ]


def test_only_blank_files_are_ever_replaced(tmp_path):
    write_blank(tmp_path, "old", 2)
    write_blank(tmp_path, "mine", 2)
    mine = tmp_path / "edits-mine.csv"
    mine.write_bytes(content := mine.read_bytes().replace(b"2,,", b"2,Water,"))
    for clustering in ("mine", "new"):
        write_blank(tmp_path, clustering, 3)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edits-mine.csv", "edits-new.csv"]
    assert mine.read_bytes() == content
    assert list(edits_in(tmp_path, "utf-8-sig")) == ["mine"]
