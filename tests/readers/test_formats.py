"""One scene in every format, and what each format adds."""

import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
import rasterio
import rasterio.shutil
import zarr
from numcodecs import Pickle
from rasterio.crs import CRS
from scipy.io import netcdf_file, savemat

from readers.files import (
    UTM,
    as_names,
    at,
    cut_short,
    pixels,
    read,
    refusal,
    truth_names,
    write_envi,
    write_mat73,
    write_tiff,
)
from subspectra import blocks
from subspectra.readers import binary, stripes
from subspectra.readers.load import look
from subspectra.readers.options import DataOptions


def write_hdf5(name, **arrays):
    with h5py.File(name, "w") as file:
        for key, array in arrays.items():
            file.create_dataset(key, data=array, chunks=True)


def write_netcdf3(name, cube):
    with netcdf_file(name, "w") as file:
        for dimension, side in zip(("y", "x", "band"), cube.shape, strict=True):
            file.createDimension(dimension, side)
        file.createVariable("cube", "h", ("band", "y", "x"))[:] = cube.transpose(2, 0, 1)


WRITERS = {
    "a.img": write_envi,
    "a.tif": write_tiff,
    "tiled.tif": lambda name, cube: write_tiff(name, cube, tiled=True, compress="deflate"),
    "erdas.img": lambda name, cube: write_tiff(name, cube, driver="HFA"),
    "a.mat": lambda name, cube: savemat(name, {"cube": cube, "version": 2}),
    "struct.mat": lambda name, cube: savemat(name, {"s": {"cube": cube}}, do_compression=True),
    "v73.mat": lambda name, cube: write_mat73(name, cube=cube),
    "a.npy": np.save,
    "fortran.npy": lambda name, cube: np.save(name, np.asfortranarray(cube, ">i2")),
    "a.npz": lambda name, cube: np.savez_compressed(name, cube=cube, other=[1, 2]),
    "a.h5": lambda name, cube: write_hdf5(name, **{"group/cube": cube}),
    "a.nc": write_netcdf3,
    "a.zarr": lambda name, cube: zarr.create_array(name, data=cube, chunks=(5, 4, 6)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_pixels(cube, name, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 200)
    monkeypatch.setattr(stripes, "BLOCK_VALUES", 0)
    monkeypatch.setattr(binary, "SLAB_BYTES", 1000)
    path = Path("é [1] x", name)
    path.parent.mkdir()
    WRITERS[name](path, cube)
    np.testing.assert_array_equal(pixels(read(path)), cube, strict=True)
    part = read(path, window={"rows": [3, 11], "cols": [2, 9]}, bands={"keep": [0, 4]})
    np.testing.assert_array_equal(pixels(part), cube[3:11, 2:9, [0, 4]])


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("a.zarr", "erdas.img")])
def test_truncation_and_lfs_pointers_stop_planning(cube, name):
    WRITERS[name](name, cube)
    cut_short(name)
    assert all(part in refusal(name) for part in (name, "truncated"))
    Path(name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    assert "git lfs pull" in refusal(name)


def test_nothing_is_unpickled():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("unpickled"),)

    np.save("a.npy", np.array([Trap()]))
    np.savez("a.npz", labels=np.array([Trap(), Trap()]))
    np.save("data.npy", np.eye(2))
    Path("a.pkl").write_bytes(pickle.dumps(Trap()))
    assert "pickle" in refusal("a.npy")
    assert "pickle" in refusal("a.pkl")
    assert "a.npz" in refusal("data.npy", truth="a.npz")
    zarr.create_array("a.zarr", data=np.ones((2, 3, 4)), zarr_format=2, compressors=Pickle())
    Path("a.zarr/0.0.0").write_bytes(pickle.dumps(Trap()))
    assert "pickle" in refusal("a.zarr")
    assert not Path("unpickled").exists()


def test_absurd_sizes_are_refused():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("cube", (10**6, 10**6, 200), "f4", chunks=(8, 8, 8))
        file.create_dataset("matrix", (10**9, 10**4), "f4", chunks=(8, 8))
    assert "claims 1000000×1000000×200" in refusal("a.h5")
    assert "claims" in refusal("a.h5::matrix")


def test_several_cubes_are_listed_and_one_can_be_named(cube):
    savemat("a.mat", {"raw": cube, "clean": cube + 1})
    assert "raw (12×10×6), clean (12×10×6)" in refusal("a.mat")
    assert "has no variable 'typo'" in refusal("a.mat::typo")
    np.testing.assert_array_equal(pixels(read("a.mat::clean")), cube + 1)


def test_one_file_holds_cube_truth_mask_and_wavelengths(cube, classes):
    wavelengths = np.linspace(0.4, 0.9, 6)
    savemat("a.mat", {"x": cube, "scene_gt": classes, "mask": classes > 1, "wl": wavelengths})
    data = read("a.mat", mask="a.mat")
    np.testing.assert_array_equal(data.valid, classes.ravel() > 1)
    assert data.first.wavelengths_nm.tolist() == [400, 500, 600, 700, 800, 900]
    assert truth_names("a.mat", "a.mat") == as_names(classes)


def test_matrices_fold_in_their_format_s_pixel_order(cube, classes):
    savemat("a.mat", {"Y": cube.reshape(120, 6, order="F").T, "gt": classes.ravel("F")})
    np.save("a.npy", cube.reshape(120, 6))
    for name in ("a.mat", "a.npy"):
        np.testing.assert_array_equal(pixels(read(name, shape=[12, 10])), cube)
    assert truth_names("a.mat", "a.mat", shape=[12, 10]) == as_names(classes)
    assert "needs 121 pixels" in refusal("a.npy", shape=[11, 11])


def test_unmixing_files_state_their_own_shape(cube):
    savemat("a.mat", {"Y": cube.reshape(120, 6, order="F").T, "nRow": 12, "nCol": 10})
    np.testing.assert_array_equal(pixels(read("a.mat")), cube)


def test_bands_first_must_be_stated(cube):
    np.save("a.npy", cube[:10].transpose(2, 0, 1))
    assert "`band_axis`" in refusal("a.npy")
    np.testing.assert_array_equal(pixels(read("a.npy", band_axis=0)), cube[:10])


def test_geotiff_band_facts_and_mask(cube, classes):
    with rasterio.open(write_tiff("a.tif", cube, nodata=-1), "r+") as file:
        file.scales, file.offsets = [0.5] * 6, range(6)
        file.write_mask(classes > 0)
        for band in file.indexes:
            file.update_tags(band, wavelength=band / 2, bbl=int(band != 2))
    data = read("a.tif")
    view = data.first
    assert view.wavelengths_nm.tolist() == [500, 1500, 2000, 2500, 3000]
    assert (view.nodata, view.scale[0], view.offset.tolist()) == (-1, 0.5, [0, 2, 3, 4, 5])
    np.testing.assert_array_equal(data.valid, classes.ravel() > 0)


def test_alpha_is_a_mask_but_a_fourth_band_of_measurements_is_kept(cube, classes):
    colours = (cube[..., :4] % 256).astype("u1")
    colours[0, 0, 3] = 0
    data = read(write_tiff("infrared.tif", colours))
    np.testing.assert_array_equal(pixels(data), colours)
    assert data.valid is None
    colours[..., 3] = 255 * (classes > 0)
    data = read(write_tiff("rgba.tif", colours))
    np.testing.assert_array_equal(pixels(data), colours[..., :3])
    np.testing.assert_array_equal(data.valid, classes.ravel() > 0)


def test_vrt_reveals_its_sources(cube):
    rasterio.shutil.copy(write_envi("a.img", cube).with_suffix(".img"), "b.vrt", driver="VRT")
    header = look(DataOptions(data="b.vrt"))
    assert (header.kind, header.n_samples, header.n_features) == ("scene", 120, 6)
    assert [Path(file).name for file in header.files] == ["a.hdr", "a.img"]
    cut_short("a.img")
    assert "truncated" in refusal("b.vrt")


def test_one_file_per_band(cube):
    for band in range(6):
        write_tiff(f"B{band * 3}.tif", cube[..., band])
    np.testing.assert_array_equal(pixels(read("B*.tif", stack=True)), cube)
    assert "`stack`" in refusal("B*.tif")
    write_tiff("B20.tif", cube[::2, ::2, 0], UTM @ UTM.scale(2))
    coarse = pixels(read("B*.tif", stack=True))[..., -1]
    np.testing.assert_array_equal(coarse, cube[::2, ::2, 0].repeat(2, 0).repeat(2, 1))


def test_netcdf_with_a_variable_for_each_band(cube):
    rasterio.shutil.copy(write_tiff("a.tif", cube), "a.nc", driver="netCDF")
    data = read("a.nc", views={"tiff": "a.tif"})
    np.testing.assert_array_equal(pixels(data), cube[::-1])  # GDAL stores it from the south
    np.testing.assert_array_equal(pixels(data, "tiff"), cube[::-1])


def test_neon(cube):
    with h5py.File("a.h5", "w") as file:
        site = file.create_group("SITE/Reflectance")
        site["Reflectance_Data"] = cube
        site["Reflectance_Data"].attrs.update(Scale_Factor=1e4, Data_Ignore_Value=-9999.0)
        site["Metadata/Ancillary_Imagery/Weather_Quality_Indicator"] = cube[..., :3]
        site["Metadata/Spectral_Data/Wavelength"] = np.arange(400, 1000, 100)
        site["Metadata/Coordinate_System/EPSG Code"] = "32611"
        site["Metadata/Coordinate_System/Map_Info"] = (
            "UTM,  1.000,  1.000,  257000.00,  4112000.0,  1.0,  1.0,  11,  North,  WGS-84, 0"
        )
    data = read("a.h5")
    view, tile = data.first, data.grids[0].tiles[0]
    np.testing.assert_array_equal(pixels(data), cube)
    assert (view.nodata, view.scale[0], view.wavelengths_nm[-1]) == (-9999, 1e-4, 900)
    assert tile.transform == (1, 0, 257000, 0, -1, 4112000)
    assert CRS.from_wkt(tile.crs).to_epsg() == 32611


def test_emit_lookup_follows_the_window(cube):
    with h5py.File("a.nc", "w") as file:
        file["reflectance"] = cube
        file["location/glt_y"], file["location/glt_x"] = [[0, 1, 5]], [[0, 1, 7]]
        file["sensor_band_parameters/good_wavelengths"] = [1, 1, 0, 1, 1, 1]
        file.attrs.update(geotransform=[60, 0.1, 0, 30, 0, -0.1], spatial_ref="GEOGCS")
    ground = read("a.nc").grids[0].tiles[0].ground
    assert (ground.rows.tolist(), ground.cols.tolist()) == ([[-1, 0, 4]], [[-1, 0, 6]])
    assert ground.transform == (0.1, 0, 60, 0, -0.1, 30)
    data = read("a.nc", window={"rows": [2, 9], "cols": [3, 9]})
    ground = data.grids[0].tiles[0].ground
    assert (ground.rows.tolist(), ground.cols.tolist()) == ([[-1, -1, 2]], [[-1, -1, 3]])
    assert data.first.bands.tolist() == [0, 1, 3, 4, 5]


@pytest.mark.parametrize("name", ["a.nc", "a.zarr"])
def test_named_dimensions_give_axes_and_georeferencing(cube, name):
    x, y = (UTM @ (np.arange(10) + 0.5, 0))[0], (UTM @ (0, np.arange(12) + 0.5))[1]
    arrays = {"x": x, "y": y, "wavelength": np.arange(400, 1000, 100), "crs": np.zeros(1)}
    facts = {"grid_mapping": "crs", "scale_factor": 0.5, "_FillValue": -1}
    dimensions, stored = ("wavelength", "x", "y"), cube.transpose(2, 1, 0)
    if name == "a.nc":
        write_hdf5(name, cube=stored, **arrays)
        with h5py.File(name, "r+") as file:
            for axis, dimension in zip(file["cube"].dims, dimensions, strict=True):
                axis.attach_scale(file[dimension])
            file["cube"].attrs.update(facts)
            file["crs"].attrs["crs_wkt"] = CRS.from_epsg(32633).to_wkt()
    else:
        group = zarr.create_group(name)
        group.create_array("cube", data=stored, dimension_names=dimensions, attributes=facts)
        for key, array in arrays.items():
            group.create_array(key, data=array)
        group["crs"].attrs["crs_wkt"] = CRS.from_epsg(32633).to_wkt()
    data = read(name, window={"rows": [1, 12]})
    np.testing.assert_array_equal(pixels(data), cube[1:])
    assert data.grids[0].tiles[0].transform == tuple(at(1, 0))[:6]
    assert (data.first.nodata, data.first.scale[0], data.first.wavelengths_nm[0]) == (-1, 0.5, 400)
