import numpy as np
import pytest
from scipy import sparse

import brief
import subspectra
from planted import blobs, scene
from subspectra.completion import matching

COMPLETIONS = pytest.mark.parametrize(
    "completion", [{}, {"complete": "sure", "sure": brief.SURE}], ids=["quick", "sure"]
)


def holes(n_samples, n_views, seed=0):
    """Half of the samples lack one view."""
    rng, presence = np.random.default_rng(seed), np.ones((n_samples, n_views), bool)
    presence[np.arange(0, n_samples, 2), rng.integers(n_views, size=-(-n_samples // 2))] = False
    return presence


@COMPLETIONS
def test_any_method_gets_imputed_views_whatever_lies_under_the_mask(completion):
    views, classes = blobs(widths=(6, 9, 5))
    presence = holes(150, 3)

    def run(hidden, **flags):
        filled = [
            np.where(has[:, None], x, hidden) for x, has in zip(views, presence.T, strict=True)
        ]
        return subspectra.cluster(filled, 3, "kmeans", truth=classes, **flags, **completion)

    result = run(np.nan)
    assert result.scores.oa == 1
    assert (result.imputed == ~presence).all()
    for found, view, has in zip(result.views.values(), views, presence.T, strict=True):
        assert (found[has] == view[has]).all()
        assert np.abs(found - view)[~has].mean() < 0.4
    for hidden in (0, 1e6, np.inf):
        masked = run(hidden, presence=presence)
        assert (masked.confidence == result.confidence).all()
        assert (masked.distance == result.distance).all()


@COMPLETIONS
def test_unpaired_rows_find_partners_of_their_class_and_known_pairs_stay(completion):
    (first, second), classes = blobs()
    paired, rows = np.arange(150) % 2 == 0, np.arange(150)
    rows[~paired] = np.random.default_rng(0).permutation(rows[~paired])
    views = {"a": first, "b": sparse.csr_array(second[rows])}
    result = subspectra.cluster(views, 3, "spectral", truth=classes, paired=paired, **completion)
    partners = result.pairing[:, 1]
    assert (partners[paired] == np.flatnonzero(paired)).all()
    assert sorted(partners) == list(range(150))
    assert (classes[rows[partners]] == classes).mean() > 0.95
    assert result.scores.oa > 0.95


def test_auto_says_what_it_did_and_a_sample_without_views_gets_label_0():
    views, classes = blobs()
    views[0][:10] = views[1][8:30] = np.nan
    result = subspectra.cluster(views, 3, truth=classes)
    assert np.flatnonzero(result.labels == 0).tolist() == [8, 9]
    assert result.scores.oa == 1
    told = " ".join(result.notes)
    assert "2 of 150 samples lack data" in told
    assert "view_1 is missing for 20 samples" in told
    assert (subspectra.cluster(views, 3, complete="none").labels == 0).sum() == 30


def test_views_that_are_never_all_present_are_tied_through_others():
    views, classes = blobs(60, widths=(6, 9, 5))
    views[0][:90] = views[2][90:] = np.nan
    assert subspectra.cluster(views, 3, truth=classes).scores.oa > 0.95


@COMPLETIONS
def test_too_few_pairs_is_an_error(completion):
    with pytest.raises(subspectra.SubspectraError, match="Only 4 samples pair view_1 with view_0"):
        subspectra.cluster(blobs()[0], 3, paired=np.arange(150) < 4, **completion)


def test_a_scene_with_holes_in_either_view_gets_a_full_map_and_a_model(small_blocks, tmp_path):
    cube, truth = scene()
    height = 5.0 * truth + np.random.default_rng(0).normal(0, 0.3, truth.shape)
    height[15:], cube[3:6, 2:5] = np.nan, np.nan
    result = subspectra.cluster({"spectra": cube, "height": height}, 3, truth=truth)
    assert result.labels.all()
    assert result.scores.oa > 0.99
    result.model.save(tmp_path / "model.zarr")
    small_blocks()
    assert (subspectra.apply(tmp_path / "model.zarr", [cube, height]).labels == result.labels).all()


def test_a_model_of_whole_data_leaves_incomplete_samples_unlabelled():
    views = blobs()[0]
    model = subspectra.cluster(views, 3).model
    views[1][:7] = np.nan
    assert np.flatnonzero(subspectra.apply(model, views).labels == 0).tolist() == list(range(7))


def test_simulated_damage_is_seeded_and_grows_by_adding_to_it():
    def lost(seed, /, **damage):
        return subspectra.cluster(blobs()[0], 3, "kmeans", seed, simulate=damage).imputed

    some, more = lost(0, missing=0.2), lost(0, missing=0.5)
    assert (some.sum(), more.sum(), more.sum(axis=1).max()) == (30, 75, 1)
    assert more[some].all()
    assert (lost(1, missing=0.2) != some).any()
    assert (lost(1, missing=0.2, seed=0) == some).all()


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (blobs()[0][0], {"simulate": {"missing": 0.1}}, "only one"),
        ([scene()[0]] * 2, {"simulate": {"unaligned": 0.1}}, "paired by position"),
        (blobs()[0], {"presence": np.ones((150, 3))}, "3 columns of flags"),
        (blobs()[0], {"presence": np.full((150, 2), 2)}, "holds 2"),
        (blobs()[0], {"paired": np.ones(9)}, "there are 150 samples"),
    ],
)
def test_flags_that_do_not_suit_the_data_are_refused(data, settings, message):
    with pytest.raises(subspectra.SubspectraError, match=message):
        subspectra.cluster(data, 3, **settings)


def test_matching_in_blocks_is_one_to_one_and_nearly_exact(monkeypatch):
    rng = np.random.default_rng(0)
    codes, order = rng.normal(size=(1001, 4)), rng.permutation(1001)
    monkeypatch.setattr(matching, "MAX_BLOCK", 70)
    found = matching.partners(codes, codes[order] + rng.normal(0, 1e-3, codes.shape))
    assert sorted(found) == list(range(1001))
    assert (order[found] == np.arange(1001)).mean() > 0.9
