"""Invariants of the formulas."""

import math
from copy import deepcopy

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

import brief
from planted import pictures, scene
from subspectra.in_memory import Records
from subspectra.methods.deep import cc, dec, ncsc, ruc, s2dscag, settings, spice
from subspectra.methods.deep.parts.augmentations import augmenter_for
from subspectra.methods.deep.parts.contrastive import contrastive_loss
from subspectra.methods.deep.parts.discriminator import SubspaceDiscriminator, gaussian, uniform
from subspectra.methods.deep.parts.expression import SubspaceNet, ridge_coefficients
from subspectra.methods.deep.parts.gan import InputGan
from subspectra.methods.deep.parts.heads import balance, one_hot, pair_affinity
from subspectra.methods.deep.parts.inputs import Inputs
from subspectra.methods.deep.parts.reliability import neighbour_votes, with_every_cluster
from subspectra.readers.arrays import as_dataset
from subspectra.training.loop import adam, descend, training


@pytest.fixture(autouse=True)
def trainer():
    with training(np.random.default_rng(0), "cpu") as trainer:
        yield trainer


def problem_of(data, method):
    records = Records.of_run(data, {"method": method, "n_clusters": 3, **brief.BRIEF[method]}, 0)
    return records["features"].problem(3, 0, "cpu", pretrained=records["pretrain"])


@pytest.fixture
def net(trainer):
    return SubspaceNet(problem_of(pictures(8)[0], "dscnet"), trainer, settings.DscSettings())


def same_weights(first, second):
    return all((a == b).all() for a, b in zip(first.parameters(), second.parameters(), strict=True))


def test_scaling_the_codes_changes_only_the_middle_term(net):
    before = net().losses
    with torch.no_grad():
        for values in net.encoder[-3].parameters():
            values *= 3
        net.decoder[1].weight /= 3
    assert_close(
        net().losses, before | {"self-expression": 9 * before["self-expression"]}, rtol=1e-3, atol=0
    )


@pytest.mark.parametrize("zero_diagonal", [False, True])
def test_descent_reaches_the_closed_form(zero_diagonal):
    codes, free = torch.randn(8, 3), torch.zeros(8, 8, requires_grad=True)
    optimizer, mask = torch.optim.SGD([free], 0.01), 1 - zero_diagonal * torch.eye(8)
    for _ in range(500):
        error = 2 * (codes - free * mask @ codes).square().sum()
        descend(optimizer, {"error": error, "size": free.square().sum()})
    assert_close(free, ridge_coefficients(codes, 2, zero_diagonal), atol=1e-3, rtol=0)


def test_an_added_loss_gets_its_share_of_the_encoders_gradient(net):
    def gradient(share):
        found, extra = net(), settings.ExtraLossSettings(gradient_share=share, round_rate=1e-30)
        added = {"tiny": 1e-9 * found.codes.sum()}
        net.descend_with(found, added, extra)
        return torch.cat([values.grad.flatten() for values in net.encoder.parameters()])

    own = gradient(0)
    assert (gradient(0.3) - own).norm() / own.norm() == pytest.approx(0.3, rel=1e-3)


@pytest.fixture
def planes():
    labels = torch.arange(60) % 3
    return (torch.randn(60, 1, 2) @ torch.randn(3, 2, 12)[labels])[:, 0], labels


@pytest.mark.parametrize("weights", [uniform, gaussian])
def test_only_mixtures_of_impure_clusters_leave_their_subspaces(planes, weights):
    codes, labels = planes
    assert 0 < weights(codes).min() < weights(codes).max() <= 1
    judge = SubspaceDiscriminator(codes, labels, 3, 2, weights)
    assert judge.mixture_residual(codes) < 1e-6
    judge.labels[:20] = (labels[:20] + 1) % 3
    assert judge.mixture_residual(codes) > 1e-3


def test_the_discriminator_trains_its_bases_alone_and_its_verdict_only_the_codes(planes):
    codes, labels = planes[0].requires_grad_(), planes[1]
    judge = SubspaceDiscriminator(codes, labels, 3, 1, uniform)
    for learn in (judge.learn, lambda codes: judge.learn_reversed(codes, codes + 1)):
        before = judge.weight.clone()
        learn(codes)
        assert codes.grad is None
        assert (judge.weight != before).any()
    for verdict in (judge.mixture_residual, judge.own_residual):
        of_codes, of_bases = torch.autograd.grad(
            verdict(codes), [codes, judge.weight], allow_unused=True
        )
        assert of_codes.any()
        assert of_bases is None


def test_renamed_clusters_claim_their_own_bases_and_an_empty_one_changes_nothing(planes):
    codes, labels = planes
    judge = SubspaceDiscriminator(codes, labels.clone(), 3, 2, uniform)
    for new in ((labels + 1) % 3, labels.clamp(max=1)):
        judge.relabel(codes, new)
        assert (judge.labels == labels).all()


def test_the_input_game_trains_its_normalised_players_and_nothing_else(net):
    gan, labels = InputGan(net.inputs, 3, settings.GanSettings()), torch.arange(24) % 3
    before = deepcopy(gan.generator), deepcopy(gan.critic)
    gan.play(net().rebuilt, labels, 20)
    assert all(values.grad is None for values in net.parameters())
    assert not any(map(same_weights, before, (gan.generator, gan.critic)))
    for _ in range(30):  # the estimates lag behind weights that move
        gan.critic(gan.samples(labels), one_hot(labels, 3))
    for layer in (part for part in gan.modules() if hasattr(part, "parametrizations")):
        weight = layer.weight.transpose(0, int(isinstance(layer, nn.ConvTranspose2d)))
        assert torch.linalg.matrix_norm(weight.flatten(1), 2).item() == pytest.approx(1, abs=0.1)
    assert gan.samples(labels).shape == net.inputs.values.shape


def test_pair_affinity_and_its_loss():
    affinity, hot = pair_affinity(torch.randn(9, 3).softmax(dim=1)), one_hot(torch.arange(9) % 3, 3)
    assert_close(affinity, affinity.T)
    assert_close(affinity.diagonal(), torch.ones(9))
    assert 0 <= affinity.min() < affinity.max() <= 1 + 1e-6
    assert s2dscag.pair_loss(hot, hot.roll(1, 1)) == 0 < s2dscag.pair_loss(hot, hot.sort(0).values)
    assert (balance(hot), balance(hot[::3])) == pytest.approx((0, math.log(3)), abs=1e-6)


def test_the_label_layers_loss_ignores_the_order_of_the_codes():
    codes, head = torch.randn(30, 4), nn.Linear(4, 3)
    first, second = (s2dscag.LabelLayer(head, 3, "cpu")(z)[0] for z in (codes, codes.flip(0)))
    assert_close(first, second)
    assert torch.autograd.grad(first, head.weight)[0].any()


def test_decs_gradient_is_the_papers():
    code, centres = torch.randn(1, 4, requires_grad=True), torch.randn(3, 4)
    targets, assignment = torch.tensor([[0.7, 0.2, 0.1]]), dec.soft_assignment(code, centres)
    apart = code - centres
    expected = 2 * (targets - assignment) @ (apart / (1 + apart.square().sum(1, keepdim=True)))
    assert_close(torch.autograd.grad(dec.divergence(targets, assignment), code)[0], expected)
    assert_close(dec.sharpened(torch.rand(5, 3)).sum(dim=1), torch.ones(5))


def test_ncscs_affinity_is_bounded_and_no_pairs_cost_nothing():
    affinity = ncsc.subspace_affinity(ridge_coefficients(torch.randn(9, 4), 1, True))
    assert (affinity.min() >= 0, affinity.max(), affinity.trace()) == (True, 1, 9)
    assert ncsc.surprise(affinity / 2, torch.eye(9, dtype=torch.bool)) == 0


def test_contrast_of_coinciding_vectors_and_of_swapped_views():
    assert contrastive_loss(torch.ones(10, 3), 0.5).item() == pytest.approx(math.log(9))
    rows = torch.randn(10, 3).softmax(dim=1)
    for loss in (contrastive_loss, cc.cluster_losses):
        assert_close(loss(rows, 0.5), loss(rows.roll(5, 0), 0.5))


def test_spice_gives_every_cluster_as_many_labels():
    samples, labels = spice.pseudo_labels(torch.rand(32, 3), torch.randn(32, 5), equal=True)
    assert [len(samples[labels == cluster].unique()) for cluster in range(3)] == [10] * 3


def test_rucs_selections_and_targets(planes):
    codes, labels = planes
    sureness, votes = torch.rand(60).round(), neighbour_votes(codes + 3, labels, 3)
    sure, agreed, both = (
        ruc.select(way, sureness, votes, labels)[0] for way in ("confidence", "metric", "hybrid")
    )
    assert (both == sure & agreed).all()
    assert 0 < both.sum() < min(sure.sum(), agreed.sum())
    assert labels[with_every_cluster(labels == 0, sureness, labels)].bincount().tolist() == [
        20,
        2,
        2,
    ]
    blended = ruc.mixed(codes, ruc.sharp(votes), np.random.default_rng(0))[1]
    for targets in (votes, blended, ruc.smoothed(one_hot(labels, 3), 0.5)):
        assert_close(targets.sum(dim=1), torch.ones(60))


def test_a_patchs_views_differ_but_keep_its_centre(trainer):
    inputs = Inputs.of(problem_of(as_dataset(scene()[0]), "cc"), trainer)
    views, batch = augmenter_for(inputs, 0), torch.arange(len(inputs))
    for seen in (views.weak(batch), views.strong(batch)):
        change = (seen - inputs.values).square()
        assert 0 < change[..., 3, 3].mean() < 0.1 < change.mean()
