"""Small data with known clusters."""

import numpy as np
from affine import Affine

from subspectra.dataset import Dataset, View

WAVELENGTHS = np.linspace(450, 2400, 24)
CRS = "EPSG:32633"
TRANSFORM = Affine(30, 0, 380_000, 0, -30, 5_800_000)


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
    import rasterio  # not above, so that the GPU tests run without it

    cube = np.atleast_3d(cube)
    rows, cols, bands = cube.shape
    place = {"crs": CRS, "transform": transform, "nodata": nodata}
    with rasterio.open(path, "w", "GTiff", cols, rows, bands, dtype=cube.dtype, **place) as raster:
        raster.write(np.moveaxis(cube, 2, 0))
        for band, wavelength in enumerate([] if wavelengths is None else wavelengths, 1):
            raster.update_tags(band, wavelength=wavelength, wavelength_units="Nanometers")
    return path


def read_band(path):
    import rasterio

    with rasterio.open(path) as raster:
        return raster.read(1)


def blobs(n_each=50, widths=(6, 9), n_classes=3, seed=0):
    """Shuffled views in each of which the classes lie well apart, and those classes."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.repeat(np.arange(n_classes), n_each))
    centres = [4 * np.linalg.qr(rng.normal(size=(width, n_classes)))[0].T for width in widths]
    return [
        (c[classes] + rng.normal(0, 0.3, c[classes].shape)).astype("f4") for c in centres
    ], classes


def pictures(n_each=40, shape=(11, 12), seed=0):
    """Shuffled noisy pictures of an upright bar, a level bar and a frame, and their classes."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.repeat(np.arange(3), n_each))
    motifs = np.zeros((3, *shape))
    motifs[0, :, 4:8] = motifs[1, 4:8] = motifs[2] = 1
    motifs[2, 2:-2, 2:-2] = 0
    drawn = motifs[classes].reshape(len(classes), -1) * rng.uniform(0.7, 1, (len(classes), 1))
    values = (255 * (drawn + rng.normal(0, 0.05, drawn.shape))).astype(np.float32)
    return Dataset({"pixels": View(values)}, image_shape=shape), classes
