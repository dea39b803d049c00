from dataclasses import replace

import numpy as np
import pytest

from subspectra import SubspectraError
from subspectra.readers.arrays import as_dataset
from subspectra.readers.pairs import read_pairs

DATA = as_dataset(np.zeros((4, 2)))


def pairs(tmp_path, text, data=DATA):
    (tmp_path / "pairs.csv").write_text(text)
    return read_pairs(str(tmp_path / "pairs.csv"), data, "utf-8-sig").tolist()


@pytest.mark.parametrize(
    "text", ["0,1\n3,2\n", "a;b;why\n0;1;twins\n3;2;\n", "0.0e+00 1.0e+00\n3.0e+00 2.0e+00\n"]
)
def test_numbers_as_people_save_them(tmp_path, text):
    assert pairs(tmp_path, text) == [[0, 1], [3, 2]]


def test_samples_with_ids_are_named_by_them(tmp_path):
    assert pairs(tmp_path, "a,b\n3,x\n", replace(DATA, sample_ids=("3", "2", "1", "x"))) == [[0, 3]]


@pytest.mark.parametrize("row", ["1,4", "1,2,3", "1,two"])
def test_a_row_that_is_no_pair_is_named(tmp_path, row):
    with pytest.raises(SubspectraError, match="line 3"):
        pairs(tmp_path, f"0,1\n2,3\n{row}\n0,2\n")
