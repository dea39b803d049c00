import numpy as np
import pytest

import subspectra
from planted import scene, spectra


def test_a_foreign_patch_is_the_top_spot_and_can_be_unclassified():
    cube = scene(rows=60)[0]
    cube[20:23, 14:18] += spectra(6)[5] - spectra(6)[1]
    cube[0, 0] = np.nan
    result = subspectra.cluster(cube, 3, unclassified_above=3)
    spot = result.spots[0]
    assert (20 <= spot.row < 23, 14 <= spot.col < 18, spot.n_samples >= 12) == (True,) * 3
    assert (result.labels[20:23, 14:18] == 255).all()
    assert (result.labels == 255).sum() == 12
    assert (result.labels[0, 0], result.legend[-1].name) == (0, "Unclassified")
    assert result.unfamiliar_share == pytest.approx(0.01, abs=0.002)


def test_a_model_knows_what_it_has_not_seen():
    cube, truth = scene(rows=90, n_classes=4)
    model = subspectra.cluster(cube[:, :27], 3).model
    applied = subspectra.apply(model, scene(rows=90, n_classes=4, seed=1)[0])
    assert (applied.distance[truth == 4] > 1).all()
    assert (applied.distance[truth < 4] > 1).mean() < 0.05
    assert applied.unfamiliar_share == pytest.approx(0.26, abs=0.03)
