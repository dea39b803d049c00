import numpy as np
import pytest
import torch

import brief
import subspectra
from planted import blobs
from subspectra.methods.sure.encoders import Pairs, negative_loss


def test_near_negatives_attract_under_the_robust_loss():
    margin, distances = 6.0, torch.linspace(0.01, 8, 800, dtype=torch.float64, requires_grad=True)
    loss = negative_loss(distances, margin, robust=True)
    (slope,) = torch.autograd.grad(loss.sum(), distances)
    expected = (margin - distances).relu() * (margin - 3 * distances) / margin
    torch.testing.assert_close(slope, expected)
    assert loss.max().item() == pytest.approx(4 * margin**2 / 27, rel=1e-4)


def test_a_batchs_loss_weighs_negatives_as_drawn_pairs_would_and_skips_absent_views():
    codes, present = torch.randn(2, 5, 3), torch.ones(5, 2, dtype=torch.bool)
    present[4, 1] = False
    distances = torch.cdist(codes[0], codes[1, :4])
    true = torch.eye(5, 4, dtype=torch.bool)
    negatives = (3 - distances[~true]).relu().square().mean()
    expected = (distances[true].square().mean() + 30 * negatives) / 31 / 2
    torch.testing.assert_close(Pairs([*codes], present).contrast(3, False, 30), expected)


@pytest.mark.parametrize("widths", [(6, 9), (6, 9, 4)])
def test_both_faults_at_once_in_any_number_of_views(widths):
    views, classes = blobs(80, widths)
    damage = {"missing": 0.4, "unaligned": 0.4}
    result = brief.cluster(views, 3, "sure", truth=classes, simulate=damage)
    assert result.scores.oa > 0.95
    assert result.imputed.sum() == 96


def test_the_second_stage_starts_only_if_asked():
    robust, plain = (
        brief.cluster(blobs()[0], 3, "sure", fit={"robust": r, "epochs": 30}).details
        for r in (True, False)
    )
    curves, others = robust["history"]["sure"], plain["history"]["sure"]
    switch = np.argmax(np.array(curves["negative distance"]) >= robust["margin"]) + 1
    assert curves["contrast"][:switch] == others["contrast"][:switch]
    assert curves["contrast"][switch] != others["contrast"][switch]


def test_the_estimator_takes_holes_and_pairs_and_labels_new_incomplete_samples():
    (first, second), classes = blobs(80)
    second[:20] = np.nan
    second[20:60] = second[20:60][::-1].copy()
    first[200:220] = second[219:] = np.nan
    paired = ~np.isin(np.arange(200), range(20, 60))
    model = brief.estimator("sure", 3, random_state=0).fit(
        [first[:200], second[:200]], paired=paired
    )
    labels = np.r_[model.labels_, model.predict([first[200:], second[200:]])]
    assert np.flatnonzero(labels < 0).tolist() == [219]
    assert subspectra.score(classes[labels >= 0], labels[labels >= 0]).oa > 0.95
