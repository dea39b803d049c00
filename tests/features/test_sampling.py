from dataclasses import replace

import numpy as np

from subspectra.features.sampling import Survey, spread_over
from subspectra.readers.arrays import as_dataset


def test_representatives_reach_every_column_whatever_the_stride():
    numbers = spread_over(np.ones(100 * 20, bool), 100)
    assert (numbers // 20 == np.arange(100)).all()
    assert len(set(numbers % 20)) > 15


def test_a_survey_is_bounded_and_pairs_only_valid_neighbours():
    places = np.stack(np.mgrid[:200, :50], axis=-1)
    valid = (np.random.default_rng(0).random((200, 50)) < 0.7) & (places[..., 0] >= 100)
    survey = Survey.of(replace(as_dataset(places), valid=valid.ravel()), count=1000, lags=[1, 3])
    assert len(survey.samples) == 1000
    assert valid[tuple(survey.values.astype(int).T)].all()
    for lag in (1, 3):
        assert set(map(tuple, survey.differences(lag).tolist())) == {(0, -lag), (-lag, 0)}
