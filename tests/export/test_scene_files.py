"""Other programs read a scene's files back."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image
from pyogrio.raw import read
from rasterio import Affine
from rasterio.features import rasterize
from spectral import envi

import subspectra
from delivered import deliver
from planted import CRS, TRANSFORM, WAVELENGTHS, read_band, scene, write_geotiff
from project import read_rows
from subspectra.errors import OutputError, SettingsError
from subspectra.export.palette import rgb

CUBE, TRUTH = scene()
CUBE[3, 5] = np.nan
TRANSFORMS = {
    "upright": TRANSFORM,
    "rotated": TRANSFORM @ Affine.rotation(20),
    "turned far": TRANSFORM @ Affine.rotation(-110),
}


def results(folder, transform=TRANSFORM, run=None, **dataset):
    write_geotiff(folder / "scene.tif", CUBE, transform, wavelengths=WAVELENGTHS)
    dataset = {"data": "scene.tif", "n_clusters": 3, "figures": "none", **dataset}
    config = {"datasets": {"s": dataset}, "runs": {"r": run or {}}}
    return deliver(folder, config) / "s" / "r" / "seed-0"


@pytest.fixture(scope="module", params=TRANSFORMS)
def placed(request, tmp_path_factory):
    transform = TRANSFORMS[request.param]
    return results(tmp_path_factory.mktemp("scene"), transform, polygons=True), transform


@pytest.fixture(scope="module")
def labels():
    found = subspectra.cluster(CUBE, 3).labels
    assert subspectra.score(TRUTH, found).oa > 0.99
    return found


@pytest.mark.parametrize("name", ["labels.tif", "envi/labels.img"])
def test_gdal_reads_labels_position_and_colours(placed, labels, name):
    folder, transform = placed
    with rasterio.open(folder / name) as raster:
        assert (raster.read(1) == labels).all()
        assert raster.transform.almost_equals(transform)
        assert (raster.crs, raster.nodata) == (CRS, 0)
        for row in read_rows(folder / "clusters.csv"):
            assert raster.colormap(1)[int(row["cluster"])][:3] == rgb(row["colour"])
        if raster.driver == "GTiff":
            assert raster.profile["tiled"] and raster.profile["compress"] == "deflate"


def test_spectral_python_reads_the_classification_and_the_library(placed, labels):
    folder, transform = placed
    image = envi.open(str(folder / "envi/labels.hdr"))
    assert (image.read_band(0) == labels).all()
    assert image.metadata["file type"] == "ENVI Classification"
    assert image.metadata["class names"] == ["No data", "Cluster 1", "Cluster 2", "Cluster 3"]
    _, col, row, x, y, width, height, *rest = image.metadata["map info"]
    degrees = float(rest[-1].removeprefix("rotation=")) if "rotation" in rest[-1] else 0
    stated = Affine.translation(float(x), float(y)) @ Affine.rotation(degrees)
    assert (col, row) == ("1", "1")
    assert (stated @ Affine.scale(float(width), -float(height))).almost_equals(transform)

    library = envi.open(str(folder / "envi/spectra.hdr"))
    assert library.names == ["Cluster 1", "Cluster 2", "Cluster 3"]
    assert library.bands.centers == pytest.approx(WAVELENGTHS)
    means = [CUBE[labels == number].mean(axis=0) for number in (1, 2, 3)]
    assert library.spectra == pytest.approx(np.array(means), rel=1e-5)


def test_polygons_cover_their_pixels(placed, labels):
    folder, transform = placed
    facts, _, outlines, (numbers, names, _, hectares) = read(folder / "clusters.gpkg")
    shapes = zip(shapely.from_wkb(outlines), numbers.tolist(), strict=True)
    assert (rasterize(shapes, labels.shape, transform=transform) == labels).all()
    assert facts["crs"] == CRS
    assert [*names] == [f"Cluster {number}" for number in numbers]
    assert hectares.sum() == pytest.approx(0.09 * np.count_nonzero(labels))


def test_the_picture_and_the_spread_follow_the_labels(placed, labels):
    folder = placed[0]
    with rasterio.open(folder / "labels.tif") as raster:
        colours = np.array([raster.colormap(1)[number] for number in range(4)])
    assert (
        np.asarray(Image.open(folder / "maps/labels.png").convert("RGBA")) == colours[labels]
    ).all()
    spread = [float(row["Cluster 2"]) for row in read_rows(folder / "spectra_sd.csv")]
    assert spread == pytest.approx(CUBE[labels == 2].std(axis=0), rel=1e-3)


def test_a_small_spread_survives_streaming_far_from_the_first_pixel(small_blocks):
    small_blocks()
    cube, _ = scene(noise=0.05)
    result = subspectra.cluster(cube, 3, "kmeans")
    expected = [cube[result.labels == n].std(axis=0, dtype=float) for n in (1, 2, 3)]
    assert result._records["describe"].deviations == pytest.approx(np.array(expected), rel=0.05)


def test_envi_gets_no_position_rather_than_a_wrong_one(tmp_path):
    folder = results(tmp_path, TRANSFORM @ Affine.shear(10, 0))
    assert "map info" not in (folder / "envi/labels.hdr").read_text()
    assert "cannot state this scene's shear" in (folder / "run.json").read_text()


def test_tiles_get_seamless_polygons_and_an_envi_file_each(tmp_path, labels):
    for name, top in {"a.1": 0, "a.2": 15}.items():
        place = TRANSFORM @ Affine.translation(0, top)
        write_geotiff(tmp_path / f"{name}.tif", CUBE[top : top + 15], place)
    folder = results(tmp_path, data="a.*.tif", polygons=True)
    assert (read_band(folder / "envi/labels/a.2.img") == labels[15:]).all()
    outlines = shapely.from_wkb(read(folder / "clusters.gpkg")[2])
    assert np.sort(shapely.area(outlines))[-3:].min() > 350 * 900
    assert shapely.total_bounds(outlines).tolist() == [380_000, 5_799_100, 381_080, 5_800_000]


def test_many_clusters_and_unclassified_keep_their_numbers(tmp_path):
    run = {"method": "kmeans", "fit": {"n_init": 1}, "unclassified_above": 0.5}
    folder = results(tmp_path, run=run, n_clusters=260)
    written = read_band(folder / "labels.tif")
    assert written.max() == 65535
    assert (read_band(folder / "envi/labels.img") == written).all()
    assert (envi.open(str(folder / "envi/labels.hdr")).read_band(0) == written).all()


def test_names_with_envis_punctuation_keep_their_places(tmp_path):
    folder = results(tmp_path)
    (edits,) = folder.glob("edits-*.csv")
    edits.write_text('cluster,name,merge_into\n1,"Oak, {old}",\n2,,1\n3,;$x_1$ <é>,\n', "utf-8")
    results(tmp_path, figures="svg")
    names = envi.open(str(folder / "envi/labels.hdr")).metadata["class names"]
    assert names == ["No data", "Oak; (old)", "Unused", "$x_1$ <é>"]
    for figure in ("labels", "spectra"):
        assert (
            ";$x_1$ <é>" in ElementTree.parse(folder / f"figures/{figure}.svg").getroot().itertext()
        )


def test_files_follow_the_settings_and_spare_the_users(tmp_path):
    folder = results(tmp_path, polygons=True, figures="pdf")
    assert (folder / "figures/spectra.pdf").read_bytes().startswith(b"%PDF")
    results(tmp_path)
    assert not (folder / "figures").exists() and not (folder / "clusters.gpkg").exists()

    (folder / "clusters.gpkg").write_text("mine")
    before = (folder / "run.json").read_text()
    with pytest.raises(OutputError, match=r"clusters\.gpkg would be overwritten"):
        results(tmp_path, polygons=True)
    assert (folder / "clusters.gpkg").read_text() == "mine"
    assert (folder / "run.json").read_text() == before
    listed = json.loads(before)["files"]
    found = {path.name for path in folder.iterdir() if not path.name.startswith("edits-")}
    assert found == {name.split("/")[0] for name in listed} | {"run.json", "clusters.gpkg"}


def test_the_composite_shows_the_chosen_wavelengths(tmp_path):
    folder = results(tmp_path, composite_nm=[2400, 1300, 450])
    shown = np.asarray(Image.open(folder / "maps/chosen_bands.png"))
    valid = shown[..., 3] > 0
    assert np.argwhere(~valid).tolist() == [[3, 5]]
    for channel, band in enumerate((23, 10, 0)):
        assert np.corrcoef(shown[valid, channel], CUBE[valid, band])[0, 1] > 0.99
    with pytest.raises(SettingsError, match="from 450 to 2400 nm"):
        results(tmp_path, composite_nm=[9000, 1300, 450])
