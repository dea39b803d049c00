import pickle

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import subspectra
from planted import subspaces
from subspectra.methods.registry import METHODS, find_method

ESTIMATORS = [getattr(subspectra, find_method(name).title) for name in METHODS]


@parametrize_with_checks([estimator(n_clusters=2) for estimator in ESTIMATORS])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_fit_on_representatives_extends_to_all_and_to_new_samples(estimator):
    samples, classes = subspaces(n_each=200)
    model = estimator(3, max_exact=100, n_representatives=200, random_state=0).fit(samples[:500])
    assert model.form_ == "linear-time"
    restored = pickle.loads(pickle.dumps(model))
    assert subspectra.score(classes, [*model.labels_, *restored.predict(samples[500:])]).oa == 1


def test_a_bad_parameter_is_named():
    with pytest.raises(ValueError, match="keep cannot be 2"):
        subspectra.EGCSC(keep=2).fit(subspaces()[0])
