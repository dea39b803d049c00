import numpy as np
import pytest
from scipy import ndimage

from subspectra.readers.arrays import as_dataset
from subspectra.review.filters import Majority, Sieve


def filtered(labels, step):
    assigned = np.dstack([labels, np.ones_like(labels)]).astype(np.float32)
    return np.asarray(as_dataset(assigned).mapped(step).values).reshape(assigned.shape)


@pytest.fixture
def speckled():
    rng = np.random.default_rng(0)
    labels = np.where(
        rng.random((160, 40)) < 0.3, rng.integers(1, 5, (160, 40)), np.arange(40) // 10 + 1
    )
    labels[50:55, 5:15] = 0
    return labels


def test_no_small_patch_is_left_and_large_ones_are_untouched(speckled):
    def patch_sizes(labels):
        parts = [ndimage.label(labels == label, np.ones((3, 3)))[0] for label in range(1, 5)]
        return sum(np.bincount(part.ravel())[part] * (part > 0) for part in parts)

    labels, confidence = np.moveaxis(filtered(speckled, Sieve(6)), 2, 0)
    assert patch_sizes(labels)[speckled > 0].min() >= 6
    assert (labels == speckled)[(patch_sizes(speckled) >= 6) | (speckled == 0)].all()
    assert (confidence == (labels == speckled)).all()


def test_the_majority_wins_and_no_data_neither_votes_nor_changes():
    labels = np.array([[1, 1, 0, 0], [1, 2, 0, 3], [1, 1, 0, 0]])
    assert (
        filtered(labels, Majority(3))[..., 0].tolist() == np.where(labels == 2, 1, labels).tolist()
    )


@pytest.mark.parametrize("step", [Sieve(5), Majority(5)])
def test_blocks_leave_no_seam(speckled, step, small_blocks):
    whole = filtered(speckled, step)
    small_blocks()
    assert (filtered(speckled, step) == whole).all()
