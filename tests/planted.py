"""Small data with known clusters."""

import numpy as np
import rasterio

WAVELENGTHS = np.linspace(450, 2400, 24)
CRS = "EPSG:32633"
TRANSFORM = rasterio.Affine(30, 0, 380_000, 0, -30, 5_800_000)


def spectra(count, wavelengths=WAVELENGTHS):
    """Smooth curves that differ in shape and in brightness."""
    place = (np.asarray(wavelengths) - 450) / 1950
    number = np.arange(count)[:, None]
    return 2000 + 300 * number + 900 * np.sin((1.5 + 1.3 * number) * place + 2.1 * number)


def scene(rows=30, cols=36, n_classes=3, noise=25, seed=0, wavelengths=WAVELENGTHS):
    """A cube of upright bars, and its classes from 1."""
    truth = np.tile(np.arange(cols) * n_classes // cols + 1, (rows, 1))
    cube = spectra(n_classes, wavelengths)[truth - 1]
    cube = cube + np.random.default_rng(seed).normal(0, noise, cube.shape)
    return cube.astype(np.float32), truth


def subspaces(n_each=60, n_subspaces=3, n_features=30, seed=0):
    """Shuffled unit vectors near a cone in each of some random planes, and their classes."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.repeat(np.arange(n_subspaces), n_each))
    bases = rng.normal(size=(n_subspaces, 3, n_features))
    samples = np.einsum("ij,ijk->ik", rng.uniform(0.2, 1, (len(classes), 3)), bases[classes])
    samples += rng.normal(0, 0.01, samples.shape)
    return (samples / np.linalg.norm(samples, axis=1, keepdims=True)).astype(np.float32), classes


def write_geotiff(path, cube, transform=TRANSFORM, nodata=None, wavelengths=None):
    cube = np.atleast_3d(cube)
    rows, cols, bands = cube.shape
    place = {"crs": CRS, "transform": transform, "nodata": nodata}
    with rasterio.open(path, "w", "GTiff", cols, rows, bands, dtype=cube.dtype, **place) as raster:
        raster.write(np.moveaxis(cube, 2, 0))
        for band, wavelength in enumerate([] if wavelengths is None else wavelengths, 1):
            raster.update_tags(band, wavelength=wavelength, wavelength_units="Nanometers")
    return path


def read_band(path):
    with rasterio.open(path) as raster:
        return raster.read(1)
