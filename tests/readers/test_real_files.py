"""Public files, against the readings that their catalogue gives."""

import numpy as np
import pytest

from readers.files import pixels, read, refusal, truth_names
from subspectra.readers.describe import describe
from subspectra.readers.options import DataOptions

EMIT = "EMIT_L1B_OBS_001_20220827T060753_9999999_999.nc"


@pytest.mark.parametrize(
    ("name", "shape", "nodata", "epsg", "range_nm"),
    [
        ("corn-kernel-hyperspectral.raw", (31, 43, 580), None, None, (366.6, 1048.4)),
        ("EnMAP_BerlinUrbanGradient.bsq", (80, 60, 177), -99, 32633, (460, 2409)),
        ("cubus_gamsberg_subset", (25, 10, 189), None, None, (426.8, 2324.9)),
        ("ang20170323t202244_rdn_7000-7010.hdr", (10, 10, 425), None, None, (376.9, 2500.5)),
        ("toy.bil", (167, 150, 4), None, 27700, (422.2, 549.7)),
        ("be_bil.img", (20, 30, 200), -9999, None, None),
        ("92AV3GT.GIS", (145, 145, 1), None, None, None),
        ("ex.h5", (30, 30, 426), -9999, 32611, (383.5, 2511.9)),
        (EMIT, (200, 200, 11), -9999, 4326, None),
        ("data.mat", (85, 70, 200), None, None, None),
        ("an_hsi_image_sub_for_demo.mat", (51, 88, 72), None, None, (367.7, 1043.4)),
    ],
)
def test_formats(shared_data, name, shape, nodata, epsg, range_nm):
    facts = describe(DataOptions(data=shared_data / "formats" / name))
    assert (facts["rows"], facts["cols"], facts["bands"]) == shape
    assert (facts["nodata"], facts["crs"]) == (nodata, epsg and f"EPSG:{epsg}")
    found = facts["wavelengths_nm"]
    assert (found and (round(found[0], 1), round(found[-1], 1))) == range_nm


def test_copies_of_indian_pines_agree(shared_data):
    whole = pixels(read(shared_data / "scenes/indian_pines/Indian_pines_corrected.npy"))
    np.testing.assert_array_equal(
        pixels(read(shared_data / "formats/data.mat")), whole[30:115, 25:95]
    )
    part = pixels(read(shared_data / "formats/be_bil.hdr"))
    assert ((part == whole[:20, :30, 2:]) | (part == -9999)).all()


def test_header_without_data(shared_data):
    assert "without its data file" in refusal(shared_data / "formats/HySpexNIR.hdr")


def test_potsdam_tiles(shared_data):
    folder = shared_data / "scenes/enmap_potsdam"
    data = read(folder / "images/*.tif")
    assert (data.valid.sum(), data.first.n_features) == (18 * 32 * 32, 218)
    assert len(set(truth_names(folder / "images/*.tif", folder / "labels/*.tif")) - {""}) == 6


@pytest.mark.parametrize(
    ("name", "n_samples", "widths", "n_classes"),
    [
        ("multiview/MSRC-v5.mat", 210, [24, 576, 512, 256, 254], 7),
        ("multiview/3sources.mat", 169, [3560, 3631, 3068], 6),
        ("multiview/bbcsport_2view.mat", 544, [3183, 3203], 5),
        ("multiview/NGs.mat", 500, [2000] * 3, 5),
        ("multiview/handwritten.mat", 2000, [240, 76, 216, 47, 64, 6], 10),
        ("multiview/100leaves.mat", 1600, [64] * 3, 100),
        ("multiview/Scene15.mat", 4485, [20, 59, 40], 15),
        ("multiview/MNIST_USPS.mat", 5000, [784, 784], 10),
        ("multiview/Hdigit.mat", 10000, [784, 256], 10),
        ("multiview/Data_3Sources.mat", 416, [3560, 3631, 3068], 6),
        ("multiview/yaleA_3view.mat", 165, [9, 512, 50], 15),
        ("multiview/WebKB.mat", 203, [1703, 230, 230], 4),
        ("multiview/mfeat/mfeat-fou.csv", 2000, [76], 10),
        ("multiview/mfeat/mfeat-mor.csv", 2000, [6], 10),
        ("images/ORL_32x32.mat", 400, [1024], 40),
        ("images/umist-32-32.mat", 480, [1024], 20),
        ("images/usps.h5::train", 7291, [256], 10),
        ("images/mnist_5k.csv.gz", 5000, [784], 10),
    ],
)
def test_samples(shared_data, name, n_samples, widths, n_classes):
    data = read(shared_data / name)
    assert [view.values.shape for view in data.views.values()] == [(n_samples, w) for w in widths]
    assert len(set(truth_names(shared_data / name, shared_data / name))) == n_classes
