from pkgutil import resolve_name

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import subspectra
from methods.multiview.plain import problem_of
from planted import subspaces
from subspectra.methods.registry import find_method

five = pytest.mark.parametrize("name", ["ltmsc", "tmsrl", "lmsc", "glmsc", "csmsc"])
forms = pytest.mark.parametrize(
    "fit", [{}, {"anchors_above": 0, "n_anchors": 30}], ids=["exact", "anchors"]
)


def planted_views(n_each=20):
    samples, classes = subspaces(n_each)
    return np.split(samples, [10, 20], axis=1), classes


def fitted(name, views, groups=None):
    method = find_method(name)
    settings = method.resolve({}, on_grid=False)["fit"]
    return resolve_name(method.implementation)(problem_of(views, groups=groups), **settings)


def affinity(name, views, groups=None):
    return fitted(name, views, groups).affinity.toarray()


@five
@forms
def test_sparse_views_with_blank_samples_are_clustered(name, fit):
    views, classes = planted_views()
    views[0][:3] = 0
    for view in views:
        view[-2:] = 0
    result = subspectra.cluster([sparse.csr_array(view) for view in views], 3, name, fit=fit)
    assert result.form == ("anchors" if fit else "exact")
    assert subspectra.score(classes[3:-2], result.labels[3:-2]).oa == 1
    assert np.isfinite(result.confidence).all()


@five
def test_each_iteration_is_recorded(name):
    history = fitted(name, planted_views()[0]).details["history"]
    (n_iterations,) = {len(values) for values in history.values()}
    assert 1 < n_iterations <= find_method(name).fit_settings().max_iterations


@pytest.mark.parametrize("name", ["ltmsc", "csmsc"])
def test_the_order_of_samples_and_of_views_does_not_matter(name):
    views, _ = planted_views()
    order = np.random.default_rng(0).permutation(60)
    shuffled = affinity(name, [view[order] for view in reversed(views)])
    assert_allclose(shuffled, affinity(name, views)[order][:, order], atol=1e-6)


def test_tmsrl_without_links_is_ltmsc_which_ignores_links():
    views, classes = planted_views()
    assert (affinity("tmsrl", views) == affinity("ltmsc", views, groups=classes)).all()


def test_linked_samples_are_treated_alike():
    views, _ = planted_views()
    groups = np.r_[100, 100, np.arange(58)]
    linked, free = (affinity("tmsrl", views, given) for given in (groups, None))
    assert (linked[0] == linked[1]).all()
    assert (free[0] != free[1]).any()


def test_glmsc_names_the_settings_that_left_no_coefficients():
    with pytest.raises(subspectra.SubspectraError, match=r"Lower fit\.regularization"):
        subspectra.cluster(planted_views()[0], 3, "glmsc", fit={"regularization": 1e6})
