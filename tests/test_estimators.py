import pickle

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import brief
import subspectra
from planted import subspaces
from subspectra.methods.registry import METHODS

# All estimators are one class, so a few of those that train stand for the rest.
CHECKED = [name for name in METHODS if name not in brief.BRIEF or name in {"sure", "dec"}]


@parametrize_with_checks([brief.estimator(name, 2) for name in CHECKED])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", METHODS)
def test_a_fit_on_representatives_extends_to_all_and_to_new_samples(method):
    samples, classes = subspaces(n_each=200)
    model = brief.estimator(method, 3, max_exact=100, n_representatives=200, random_state=0)
    model.fit(samples[:500])
    assert model.form_ == "linear-time"
    restored = pickle.loads(pickle.dumps(model))
    assert subspectra.score(classes, [*model.labels_, *restored.predict(samples[500:])]).oa == 1


def test_a_bad_parameter_is_named():
    with pytest.raises(ValueError, match="keep cannot be 2"):
        subspectra.EGCSC(keep=2).fit(subspaces()[0])
