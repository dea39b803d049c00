import numpy as np
import pytest
import torch
from torch import nn

import brief
import subspectra
from planted import blobs
from subspectra import checkpoints
from subspectra.training import loop
from subspectra.training.layers import Dropout, dense, growing, halved, shrinking
from subspectra.training.network import Network, shaped


class Killed(Exception):
    pass


@pytest.mark.parametrize("method", [*brief.BRIEF, "ruc"])
def test_a_killed_run_resumes_to_the_same_result(method, tmp_path, monkeypatch):
    views, means, rounds = blobs(20)[0], loop._means, []

    def run(last_round=np.inf):
        def counted(steps):
            if len(rounds) == last_round:
                raise Killed
            rounds.append(None)
            return means(steps)

        rounds.clear()
        monkeypatch.setattr(loop, "_means", counted)
        with checkpoints.kept_in(tmp_path / "checkpoints"):
            if method == "ruc":
                return brief.cluster(views, 3, "kmeans", **brief.RUC)
            return brief.cluster(views, 3, method)

    whole, n_rounds = run(), len(rounds)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(Killed):
        run(last_round=n_rounds - 1)
    resumed = run()
    assert len(rounds) == 1
    assert (resumed.confidence == whole.confidence).all()
    assert resumed.details == whole.details
    assert not (tmp_path / "checkpoints").exists()


def test_the_seed_decides_and_the_callers_generator_is_left_alone():
    before = torch.get_rng_state()
    first, again, other = (brief.cluster(blobs()[0], 3, "cc", seed) for seed in (0, 0, 1))
    assert first.details == again.details != other.details
    assert (torch.get_rng_state() == before).all()
    assert not torch.are_deterministic_algorithms_enabled()


def test_divergence_is_an_error():
    with pytest.raises(subspectra.SubspectraError, match=r"diverged.*learning_rate"):
        brief.cluster(blobs()[0], 3, "dec", pretrain={"learning_rate": 1e20})


def test_batches_pass_over_every_sample_before_any_repeats():
    with loop.training(np.random.default_rng(0), "cpu") as trainer:
        batches = trainer.batches(12, 4, 5)
    assert batches.shape == (5, 4)
    assert sorted(batches[:3].flatten().tolist()) == list(range(12))


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(0.2)(torch.ones(333, 301))
    assert (dropped == 0).float().mean() == pytest.approx(0.2, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("shape", [(1, 32, 32), (3, 7, 10), (2, 1, 5)])
def test_a_decoder_restores_the_shape_and_a_frozen_network_computes_the_same(shape):
    shapes, rows = halved(shape, [4, 5]), torch.randn(9, int(np.prod(shape)))
    encoder = shrinking(shapes, [5, 3], normalise=True)
    assert growing(shapes, [5, 3])(encoder(shaped(rows, shape))).shape[1:] == shape
    whole = nn.Sequential(encoder, dense([int(np.prod(shapes[-1])), 6, 2], True, 0.5))
    whole(shaped(rows, shape))  # moves the running statistics
    expected = whole.eval()(shaped(rows, shape)).detach()
    np.testing.assert_allclose(Network.of(shape, whole).apply(rows.numpy()), expected, atol=1e-5)
