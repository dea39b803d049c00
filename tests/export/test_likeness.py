import numpy as np
import pytest

from delivered import deliver
from planted import WAVELENGTHS, scene, spectra, write_geotiff
from project import read_rows
from subspectra.errors import InputError
from subspectra.export.likeness import resampled, spectral_angles, twins
from subspectra.readers.library import read_libraries
from subspectra.readers.options import Table

FINE_NM = np.arange(350, 2501, 5.0)
NAMES = ["clay", "grass", "=water", "tar", "sand"]
REFERENCE = spectra(len(NAMES), FINE_NM) / 10_000


def as_columns(path, wavelengths=FINE_NM, title="Wavelength (nm)", values=REFERENCE):
    table = np.column_stack([wavelengths, values.T])
    np.savetxt(path, table, "%.6f", ",", header=",".join([title, *NAMES]), comments="")


def in_micrometres(path):
    as_columns(path, FINE_NM[::-1] / 1000, "wavelength_um", REFERENCE[:, ::-1])


def as_rows(path):
    rows = [["name", *FINE_NM], *([name, *row] for name, row in zip(NAMES, REFERENCE, strict=True))]
    path.write_text("\n".join(";".join(map(str, row)).replace(".", ",") for row in rows))


def as_envi(path):
    from spectral import envi

    header = {"wavelength": FINE_NM.tolist(), "spectra names": NAMES}
    envi.SpectralLibrary(REFERENCE, header).save(str(path.with_suffix("")))


def matched(folder, library, wavelengths=WAVELENGTHS, **dataset):
    write_geotiff(folder / "scene.tif", scene()[0], wavelengths=wavelengths)
    dataset |= {"data": "scene.tif", "n_clusters": 3, "figures": "none"}
    output = deliver(folder, {"datasets": {"s": dataset | {"spectral_library": library}}})
    return read_rows(output / "s/default/seed-0/matches.csv")


@pytest.mark.parametrize("write", [as_columns, in_micrometres, as_rows, as_envi])
def test_each_cluster_finds_its_planted_spectrum(tmp_path, write):
    name = "library.hdr" if write is as_envi else "library.csv"
    write(tmp_path / name)
    rows = matched(tmp_path, name, bands={"drop": [4, 5]})
    best = [row for row in rows if row["rank"] == "1"]
    assert sorted(row["name"] for row in best) == ["'=water", "clay", "grass"]
    assert all(float(row["angle_deg"]) < 0.5 and row["n_bands"] == "22" for row in best)
    assert len(rows) == 9


def test_a_changed_library_is_noticed(tmp_path):
    as_columns(tmp_path / "library.csv")
    matched(tmp_path, "library.csv")
    as_columns(tmp_path / "library.csv", values=REFERENCE[::-1])
    best = {row["name"] for row in matched(tmp_path, "library.csv") if row["rank"] == "1"}
    assert best == {"'=water", "tar", "sand"}


@pytest.mark.parametrize("wavelengths", [WAVELENGTHS, None])
@pytest.mark.parametrize("name", ["spectra.csv", "envi/spectra.sli"])
def test_one_runs_spectra_are_a_library_for_another(tmp_path, name, wavelengths):
    write_geotiff(tmp_path / "scene.tif", scene()[0], wavelengths=wavelengths)
    dataset = {"data": "scene.tif", "n_clusters": 3, "figures": "none"}
    deliver(tmp_path, {"output": "first", "datasets": {"s": dataset}})
    rows = matched(tmp_path, f"first/s/default/seed-0/{name}", wavelengths)
    assert [row["name"] for row in rows if row["rank"] == "1"] == [f"Cluster {n}" for n in "123"]


def test_a_library_that_cannot_be_matched_is_refused(tmp_path):
    as_columns(tmp_path / "library.csv", FINE_NM + 8000)
    with pytest.raises(InputError, match="range and the units"):
        matched(tmp_path, "library.csv")
    with pytest.raises(InputError, match="the data states no wavelengths"):
        matched(tmp_path, "library.csv", wavelengths=None)
    with pytest.raises(InputError, match="is no spectral library"):
        matched(tmp_path, "scene.tif")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3,4\n", "names no wavelengths"),
        ("nm,a\n400,0.1\n500,low\n600,0.3\n", "row 3, column 'a': 'low' is not a number"),
        ("nm,a\n400,0.1\n,0.2\n600,0.3\n", "row 3, has no wavelength"),
    ],
)
def test_a_faulty_table_is_explained(tmp_path, text, message):
    (tmp_path / "library.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_libraries(str(tmp_path / "library.csv"), Table())


def test_resampling_averages_over_a_band_and_bridges_no_gap():
    fine = np.r_[400:1300, 1500:2000].astype(float)
    ramp, ripple = fine / 1000, 1 + np.sin(fine * 2 * np.pi / 9)
    deleted = np.where(np.abs(fine - 700) < 30, np.nan, 1)
    bands = np.arange(500, 2101, 20.0)
    found = resampled(np.array([ramp, ripple, deleted]), fine, bands)
    inside = (bands < 1270) | ((bands > 1530) & (bands < 1970))
    assert found[0, inside] == pytest.approx(bands[inside] / 1000)
    assert found[1, inside] == pytest.approx(1, abs=0.01)
    assert bands[np.isnan(found[0])].tolist() == [*range(1300, 1500, 20), *range(2000, 2101, 20)]
    assert bands[np.isnan(found[2]) & inside].tolist() == [680, 700, 720]


def test_angles_ignore_brightness_and_missing_bands():
    found = spectral_angles(np.array([[1.0, 0, 5]]), np.array([[3, 0, 15], [1, 1, np.nan]]))
    assert found[0] == pytest.approx([0, 45], abs=1e-5)
    means = np.array([[1, 2, 3], [3, 2, 1], [10, 20, 31], [np.nan] * 3, [3, 2, 1.1]])
    assert [twin and twin.place for twin in twins(means, n_clusters=4)] == [2, 0, 0, None, 1]


def test_the_field_library_names_berlins_vegetation(shared_data, tmp_path):
    formats = shared_data / "formats"
    dataset = {
        "data": str(formats / "EnMAP_BerlinUrbanGradient.bsq"),
        "spectral_library": str(formats / "gamsberg_field_library"),
        "figures": "none",
    }
    rows = read_rows(
        deliver(tmp_path, {"datasets": {"s": dataset}}) / "s/default/seed-0/matches.csv"
    )
    assert any("green_vegetation" in row["name"] for row in rows if row["rank"] == "1")
