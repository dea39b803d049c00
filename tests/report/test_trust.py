import numpy as np
import pytest

from subspectra.report.trust import Sampled, agreement_matrix, coherence, consensus, stability

NUMBERS = np.arange(3000)
BLOCKS = NUMBERS // 1000 + 1
SHUFFLED = np.random.default_rng(0).permutation(BLOCKS)


def test_stability_ignores_numbering_and_finds_the_typical_seed():
    seeds = [Sampled(NUMBERS, labels) for labels in (SHUFFLED, BLOCKS, 4 - BLOCKS)]
    value, typical = stability(seeds)
    assert value == pytest.approx(1 / 3, abs=0.01)
    assert typical == 1
    assert stability(seeds[:1]) == (None, 0)


def test_agreement_counts_only_what_both_cluster():
    partial = Sampled(NUMBERS[::2], (BLOCKS * (NUMBERS % 3 > 0))[::2])
    assert partial.agreement(Sampled(NUMBERS, BLOCKS)) == 1
    assert np.isnan(partial.agreement(Sampled(NUMBERS[1::2], BLOCKS[1::2])))


def test_a_method_that_is_swept_cannot_outvote_the_others():
    runs = [Sampled(NUMBERS, labels) for labels in (*[SHUFFLED] * 3, BLOCKS, BLOCKS)]
    found = consensus(agreement_matrix(runs), "aaabc")
    assert found == pytest.approx([0, 0, 0, 0.5, 0.5], abs=0.01)


def test_coherence_is_beyond_chance():
    pairs = np.stack([NUMBERS[:-1], NUMBERS[1:]])
    assert coherence(BLOCKS, pairs) > 0.99
    assert coherence(1 + (SHUFFLED == 1), pairs) == pytest.approx(0, abs=0.05)
    assert coherence(np.ones(3000), pairs) is None
