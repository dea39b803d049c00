import json
import resource

import numpy as np
import pytest
from scipy import sparse

from planted import write_geotiff
from subspectra import store
from subspectra.blocks import Lazy, split_rows
from subspectra.dataset import Dataset, Grid, Tile, View
from subspectra.errors import InputError
from subspectra.files import replacing


def streamed(values, shapes):
    spans = split_rows(shapes, values.shape[1])
    return Lazy(values.shape[1], values.dtype, lambda span: values[span.samples], spans)


def test_a_dataset_comes_back_whole_across_shards(tmp_path, monkeypatch, small_blocks):
    small_blocks()
    monkeypatch.setattr(store, "CHUNK_BYTES", 700)
    rng = np.random.default_rng(0)
    values = rng.integers(-99, 99, (50 * 40 + 30 * 20, 7), dtype=np.int16)
    matrix = sparse.random_array((len(values), 9), density=0.2, rng=rng, format="csr")
    views = {
        "type": View(streamed(values, [(50, 40), (30, 20)]), np.linspace(1, 2, 7), nodata=-99),
        "a/b": View(matrix, dropped={"noisy": (1, 2)}),
    }
    grids = Grid(50, 40, (Tile("é", 50, 40, transform=(1, 0, 5, 0, -1, 9)),)), Grid(30, 20)
    valid = rng.random(len(values)) < 0.5
    store.save(tmp_path / "a.zarr", Dataset(views, grids, valid))

    found = store.load(tmp_path / "a.zarr")
    assert found.first.values.dtype == np.int16
    assert (np.asarray(found.first.values) == values).all()
    assert (found.first.wavelengths_nm == np.linspace(1, 2, 7)).all()
    assert (found.views["a/b"].values != matrix).nnz == 0
    assert found.views["a/b"].dropped == {"noisy": (1, 2)}
    assert vars(found.grids[0].tiles[0]) == vars(grids[0].tiles[0])
    assert (found.valid == valid).all()


def test_a_failed_write_leaves_no_store(tmp_path):
    def read(span):
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        store.save(tmp_path / "a.zarr", Lazy(3, np.dtype("f4"), read, split_rows([(9, 9)], 3)))
    assert not list(tmp_path.iterdir())


def test_a_large_array_takes_few_files(tmp_path):
    store.save(tmp_path / "a.zarr", streamed(np.ones((400_000, 100), np.int16), [(800, 500)]))
    assert sum(path.is_file() for path in tmp_path.rglob("*")) <= 5


def test_many_arrays_take_few_files_and_come_back_the_same(tmp_path):
    rng = np.random.default_rng(0)
    kinds = [np.float32, np.float64, np.int16, bool] * 15
    layers = [(3 * rng.random((47, 51 + n))).astype(kind).T for n, kind in enumerate(kinds)]
    store.save(tmp_path / "a.zarr", layers)
    assert sum(path.is_file() for path in tmp_path.rglob("*")) <= 25
    for found, layer in zip(store.load(tmp_path / "a.zarr"), layers, strict=True):
        np.testing.assert_array_equal(found, layer, strict=True)
        assert found.flags.writeable


@pytest.mark.parametrize("kind", ["pathlib.Path", "subspectra.store.Path"])
def test_only_our_own_records_are_built(tmp_path, kind):
    store.save(tmp_path / "a.zarr", Grid(1, 2))
    metadata = tmp_path / "a.zarr" / "zarr.json"
    content = json.loads(metadata.read_text())
    content["attributes"]["record"]["class"] = kind
    metadata.write_text(json.dumps(content))
    with pytest.raises(InputError, match="does not write"):
        store.load(tmp_path / "a.zarr")


def test_a_raster_that_the_disk_cut_short_is_not_published(tmp_path):
    values = np.random.default_rng(0).random((40, 40), np.float32)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        with pytest.raises(OSError, match="No space"), replacing(tmp_path / "a.tif") as partial:
            write_geotiff(partial, values)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
