import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from methods.multiview import plain
from methods.multiview.plain import SHAPES, random_views, tensors
from subspectra.methods.multiview import csmsc, glmsc, lmsc, ltmsc
from subspectra.methods.multiview.algebra import shortened
from subspectra.methods.multiview.proximal import shrink_columns, shrink_singular_values
from subspectra.methods.multiview.schedule import Schedule

EVERYONE, ANCHORS = np.arange(24), np.array([0, 3, 4, 9, 11, 15, 16, 20, 22])
shapes = pytest.mark.parametrize("heights", SHAPES.values(), ids=SHAPES)
dictionaries = pytest.mark.parametrize("chosen", [EVERYONE, ANCHORS], ids=["exact", "anchors"])


def fast_inputs(views, chosen):
    short = [shortened(view) for view in tensors(views)]
    return short, [view[:, chosen] for view in short]


@pytest.mark.parametrize("shape", [(5, 12), (12, 5)])
@pytest.mark.parametrize("threshold", [1e-12, 1e-3, 100], ids=["svd", "gram", "idle"])
def test_singular_values_shrink_as_by_an_svd(shape, threshold):
    left, _, right = np.linalg.svd(np.random.default_rng(0).random(shape), full_matrices=False)
    matrix = left * [1, 0.1, 1e-4, 1e-9, 1e-10] @ right
    found = shrink_singular_values(torch.from_numpy(matrix), threshold)
    assert_allclose(found, plain.svt(matrix, threshold), atol=1e-13)


def test_short_and_zero_columns_shrink_to_zero():
    columns = torch.tensor([[3.0, 0.3, 0], [4, 0.4, 0]])
    assert_allclose(shrink_columns(columns, 1), [[2.4, 0, 0], [3.2, 0, 0]], atol=1e-6)


@shapes
@dictionaries
@pytest.mark.parametrize("groups", [EVERYONE, EVERYONE.clip(3) % 17], ids=["ltmsc", "tmsrl"])
def test_the_tensor_solver_matches_the_plain_updates(heights, chosen, groups):
    views, schedule = random_views(heights), Schedule(1e-4, 2, 22)
    found, _ = ltmsc.solve(*fast_inputs(views, chosen), torch.from_numpy(groups), 0.3, schedule)
    expected = plain.ltmsc(
        views, [view[:, chosen] for view in views], groups, 0.3, schedule.penalties(1e11)
    )
    assert_allclose(found, expected, atol=1e-8)


@shapes
@dictionaries
@pytest.mark.parametrize("sign", [1, -1], ids=["paper", "released"])
def test_lmsc_matches_the_plain_updates(heights, chosen, sign):
    data, schedule = np.vstack(random_views(heights)), Schedule(1e-2, 1.3, 25)
    start = np.random.default_rng(0).random((5, 24))
    anchors = None if chosen is EVERYONE else torch.from_numpy(chosen)
    short, code = shortened(torch.from_numpy(data)), torch.from_numpy(start)
    found, _ = lmsc.solve(short, code, anchors, 0.3, sign < 0, schedule)
    expected = plain.lmsc(data, start, np.eye(24)[:, chosen], 0.3, sign, schedule.penalties(1e6))
    assert_allclose(found, expected, atol=1e-7)


def test_lmsc_meets_its_constraints_in_the_end():
    data, code = tensors([np.vstack(random_views((4, 6))), random_views((5,), seed=1)[0]])
    _, history = lmsc.solve(data, code, None, 0.3, False, Schedule(1e-4, 1.2, 300))
    assert max(values[-1] for values in history.values.values()) < lmsc.TOLERANCE


@shapes
@dictionaries
@pytest.mark.parametrize("errors", [False, True], ids=["row space", "sparse errors"])
def test_csmsc_matches_the_plain_updates(heights, chosen, errors):
    first_penalty, weights = (1, (20, 50)) if errors else (1e-3, (0.05, 0.1))
    views, schedule = random_views(heights), Schedule(first_penalty, 1.5, 12)
    shared, specific, _ = csmsc.solve(*fast_inputs(views, chosen), *weights, schedule)
    C, D, has_errors = plain.csmsc(
        views, [view[:, chosen] for view in views], *weights, schedule.penalties(1e6)
    )
    assert has_errors == errors
    assert_allclose(shared, C, atol=1e-9)
    assert_allclose(specific, D, atol=1e-9)


def test_identical_views_get_identical_specific_coefficients():
    views = tensors(random_views((6,)) * 2)
    _, specific, _ = csmsc.solve(views, views, 0.05, 0.1, Schedule(1e-6, 1.1, 100))
    assert specific.abs().max() > 1e-3
    assert_allclose(specific[0], specific[1], atol=1e-12)


def decoder_start(heights=(4, 6)):
    rng = np.random.default_rng(0)
    code, inner = tensors([rng.normal(size=(5, 24)), rng.normal(size=(len(heights), 7, 5)) / 3])
    return tensors(random_views(heights)), code, inner, glmsc.Weights(0.7, 0.5, 0.1)


def test_glmsc_gradients_match_differentiation_of_the_plain_objective():
    views, code, inner, weights = decoder_start()
    factor, hidden = glmsc.best_factor(code, weights.rank), (inner @ code).tanh()
    H, A = code.clone().requires_grad_(), inner.clone().requires_grad_()
    objective = (H - H @ factor.T @ factor).square().sum() / 2 + 0.05 * A.square().sum()
    for X, M, own in zip(views, hidden, A, strict=True):
        B = X @ M.T @ torch.linalg.inv(M @ M.T + 0.2 * torch.eye(7, dtype=M.dtype))
        objective += 0.25 * (X - B @ (own @ H).tanh()).square().sum() + 0.05 * B.square().sum()
    objective.backward()
    decoders = glmsc.Decoders.best(views, hidden, weights)
    value, gradient = glmsc.code_objective(decoders, inner, factor, code)
    assert value + 0.05 * inner.square().sum() == pytest.approx(objective.item())
    assert_allclose(gradient, H.grad, atol=1e-10)
    assert_allclose(glmsc.inner_objective(views, code, weights, inner)[1], A.grad, atol=1e-10)


def test_glmsc_coefficients_are_a_fixed_point_of_the_proximal_step():
    code = decoder_start()[1]
    factor = glmsc.best_factor(code, 20)
    H, Z = code.numpy(), (factor.T @ factor).numpy()
    assert 0 < len(factor) < len(code)
    assert_allclose(plain.svt(Z + 0.01 * H.T @ (H - H @ Z), 0.01 * 20), Z, atol=1e-12)


def test_glmsc_descends_and_shortening_its_views_changes_nothing():
    views, code, inner, weights = decoder_start(SHAPES["tall"])
    factor, history = glmsc.solve(views, code, inner, weights, 10)
    short, _ = glmsc.solve(list(map(shortened, views)), code, inner, weights, 10)
    assert (np.diff(history.values["objective"]) < 0).all()
    assert_allclose(short.T @ short, factor.T @ factor, atol=1e-9)


def test_the_random_start_permutes_with_the_samples():
    views, code, inner, weights = decoder_start()
    order, schedule = np.random.default_rng(0).permutation(24), Schedule(1e-4, 1.2, 100)

    def coefficients(columns):
        chosen, start = [view[:, columns] for view in views], code[:, columns]
        factor = glmsc.solve(chosen, start, inner, weights, 10)[0]
        latent = lmsc.solve(torch.vstack(chosen), start, None, 1, False, schedule)[0]
        return torch.stack([factor.T @ factor, latent])

    assert_allclose(coefficients(order), coefficients(EVERYONE)[:, order][..., order], atol=1e-6)
