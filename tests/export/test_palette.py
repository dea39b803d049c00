import numpy as np
from matplotlib import colormaps
from scipy.spatial.distance import pdist

from subspectra.export.palette import oklab, palette, ramp, rgb


def test_twenty_colours_lie_twice_as_far_apart_as_the_usual_twenty():
    ours, usual = np.array([*map(rgb, palette(20))]), 255 * colormaps["tab20"](range(20))[:, :3]
    assert pdist(oklab(ours)).min() > 2 * pdist(oklab(usual)).min()
    assert palette(20)[:7] == palette(7)


def test_the_scale_rises_in_lightness():
    assert (np.diff(oklab(np.array([*map(rgb, ramp(21))]))[:, 0]) > 0).all()
