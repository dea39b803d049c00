"""Multi-view sets and pictures."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import sparse
from scipy.io import mmwrite, savemat

from readers.files import cell, cut_short, read, refusal, truth_names, write_mat73

RANDOM = np.random.default_rng(0)
A, B, SQUARE = RANDOM.random((8, 3)), RANDOM.random((8, 5)), RANDOM.random((8, 8))
Y = np.array([0, 1, 1, 2, 0, 2, 1, 0])
NAMES = list(map(str, Y))
PICTURES = RANDOM.integers(0, 256, (8, 4, 6), "uint8")


def values(dataset):
    return [view.values.tolist() for view in dataset.views.values()]


@pytest.mark.parametrize(
    ("variables", "views"),
    [
        ({"X": cell(A, B), "Y": Y}, [A, B]),
        ({"X": cell(A.T, B.T).T, "gt": Y[:, None]}, [A, B]),
        ({"data": cell(A.T, A.T), "truelabel": cell(Y, Y)}, [A, A]),
        ({"X": cell(A.T, SQUARE.T), "y": Y}, [A, SQUARE]),
        ({"X10": B, "X2": A, "Y": np.eye(3)[Y]}, [A, B]),
        ({"fea": A.T, "gnd": Y}, [A]),
        ({"set": {"views": cell(A, B), "labels": Y}}, [A, B]),
    ],
)
def test_matlab_layouts(variables, views):
    savemat("a.mat", variables)
    assert values(read("a.mat")) == [view.tolist() for view in views]
    assert truth_names("a.mat", "a.mat") == NAMES


def test_sparse_views_stay_sparse():
    matrix = sparse.csr_array(B * (B > 0.5))
    savemat("a.mat", {"X": cell(matrix.T, A.T)})
    write_mat73("b.mat", X=[matrix.T, A.T])
    sparse.save_npz("a.npz", matrix)
    mmwrite("a.mtx", matrix)
    for name in ("a.mat", "b.mat", "a.npz", "a.mtx"):
        found = read(name).first.values
        assert isinstance(found, sparse.csr_array)
        np.testing.assert_allclose(found.toarray(), matrix.toarray())


def test_views_by_name_and_index():
    savemat("a.mat", {"X": cell(A, B, A * 2), "feas": cell("colour", "shape", "texture")})
    data = read("a.mat", use_views=[2, "shape"])
    assert (list(data.views), values(data)) == (
        ["texture", "shape"],
        [(A * 2).tolist(), B.tolist()],
    )
    assert values(read("a.mat::X/1")) == [B.tolist()]
    assert "colour, shape, texture" in refusal("a.mat", use_views=[3])


def test_a_files_own_flags_say_which_rows_are_absent():
    present = np.column_stack([Y != 0, Y != 1])
    savemat("a.mat", {"V1": A, "V2": B, "ind": present.astype("u1"), "label": Y})
    assert (read("a.mat").present == present).all()


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"X": cell(A, A)}, "`samples_in`"),
        ({"X": cell(A, B[:7])}, "X/0 (8×3), X/1 (7×5)"),
        ({"train": A, "test": B}, "test (8×5), train (8×3)"),
        ({"title": "nothing"}, "no variable"),
    ],
)
def test_doubtful_layouts_are_refused(variables, cause):
    savemat("a.mat", variables)
    assert cause in refusal("a.mat")


def test_a_file_for_each_view_or_part():
    for name, array in {"a": A, "b": B, "short": A[:7], "y": Y, "turned": B.T}.items():
        np.save(name, array)
    assert values(read("a.npy", views={"b": "b.npy"})) == [A.tolist(), B.tolist()]
    assert values(read("turned.npy", samples_in="columns")) == [B.tolist()]
    assert values(read(["short.npy", "a.npy"])) == [[*A[:7].tolist(), *A.tolist()]]
    assert "a.npy (8×3) and short.npy (7×3)" in refusal(views={"a": "a.npy", "b": "short.npy"})
    assert "`views`" in refusal(["a.npy", "b.npy"])
    assert "8 labels, but short.npy has 7" in refusal("short.npy", truth="y.npy")
    assert "needs a scene" in refusal("a.npy", window={"rows": [0, 2]})


def test_labels_appended_to_an_array_do_not_leak():
    np.save("a.npy", np.column_stack([A, Y]))
    assert "Set `table.label_column` to 3" in refusal("a.npy")
    assert values(read("a.npy", table={"label_column": -1})) == [A.tolist()]
    assert truth_names("a.npy", "a.npy", table={"label_column": -1}) == NAMES
    assert read("a.npy", table={"label_column": False}).first.n_features == 4


def test_picture_arrays_are_flattened_by_rows():
    savemat("flat.mat", {"fea": PICTURES.transpose(0, 2, 1).reshape(8, 24)})
    savemat("stack.mat", {"faces": PICTURES.transpose(1, 2, 0)})
    np.save("flat.npy", PICTURES.reshape(8, 24))
    np.save("stack.npy", PICTURES)
    for name in ("flat.mat", "stack.mat", "flat.npy", "stack.npy"):
        data = read(name, image_shape=[4, 6])
        assert (data.kind, data.image_shape) == ("images", (4, 6))
        np.testing.assert_array_equal(data.first.values, PICTURES.reshape(8, 24))
    assert "`image_shape`" in refusal("flat.npy", image_shape=[5, 5])


def test_colour_stacks_have_their_channels_last():
    colour = np.stack([PICTURES, PICTURES // 2, PICTURES // 3], axis=-1)
    np.save("last.npy", colour)
    np.save("first.npy", colour.transpose(0, 3, 1, 2))
    for name in ("last.npy", "first.npy"):
        data = read(name)
        np.testing.assert_array_equal(data.first.values.reshape(8, *data.image_shape), colour)


def test_idx():
    pictures = struct.pack(">HBB3I", 0, 8, 3, 8, 4, 6) + PICTURES.tobytes()
    Path("images-idx3-ubyte.gz").write_bytes(gzip.compress(pictures))
    Path("labels-idx1-ubyte").write_bytes(struct.pack(">HBBI", 0, 8, 1, 8) + bytes(Y.tolist()))
    data = read("images-idx3-ubyte.gz")
    np.testing.assert_array_equal(data.first.values.reshape(8, *data.image_shape), PICTURES)
    assert truth_names("images*", "labels*") == NAMES
    cut_short("labels-idx1-ubyte", 0.9)
    assert "truncated" in refusal("images*", truth="labels*")


def test_picture_folder():
    names = ("cat/2.png", "cat/10.png", "dog/1.bmp")
    for name, picture in zip(names, PICTURES, strict=False):
        Path("pets", name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(f"pets/{name}")
    Path("pets/cat/._2.png").write_text("left by macOS")
    data = read("pets")
    assert (data.sample_ids, data.image_shape) == (names, (4, 6))
    np.testing.assert_array_equal(data.first.values, PICTURES[:3].reshape(3, 24))
    assert truth_names("pets", "pets") == ["cat", "cat", "dog"]
    Image.fromarray(PICTURES[0].T).save("pets/dog/odd.png")
    assert "odd.png is 6×4" in refusal("pets")
