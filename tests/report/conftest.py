"""One report with every kind of dataset, whose names try to be more than text."""

import csv
import os
import shutil
from dataclasses import dataclass

import numpy as np
import pytest

from delivered import AWKWARD, deliver
from planted import TRANSFORM, WAVELENGTHS, scene, spectra, subspaces, write_geotiff


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(scope="session")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    cube, truth = scene(noise=300)
    cube[:2, :5] = np.nan
    write_geotiff(folder / "scene.tif", cube, wavelengths=WAVELENGTHS)
    write_geotiff(
        folder / "truth.tif", (truth * (np.arange(30) > 4)[:, None]).astype("u1"), TRANSFORM
    )
    library = np.column_stack([WAVELENGTHS, spectra(3).T]).tolist()
    write_rows(folder / "library.csv", [["wavelength", *AWKWARD.classes], *library])

    samples, classes = subspaces(n_each=25)
    ids = [f"{AWKWARD.id}{number}" for number in range(len(samples))]
    for name, part in {"left": samples[:, :15], "right": samples[:, 15:]}.items():
        rows = ([own, *row] for own, row in zip(ids, part.tolist(), strict=True))
        write_rows(
            folder / f"{name}.csv", [["id", *(f"{name}_{c}" for c in "abcdefghijklmno")], *rows]
        )
    named = zip(ids, np.array(AWKWARD.classes)[classes], strict=True)
    write_rows(folder / "classes.csv", [["id", "class"], *named])

    stripes = np.random.default_rng(0).normal(0, 0.05, (40, 8, 6))
    stripes[:20, :4] += 1
    stripes[20:, 4:] += 1
    np.save(folder / "pictures.npy", stripes.reshape(40, -1))

    datasets = {
        "scene": {
            "data": "scene.tif",
            "truth": "truth.tif",
            "spectral_library": "library.csv",
            "bands": {"drop": [10, 11]},
            "figures": "none",
        },
        AWKWARD.dataset: {
            "views": {"left": "left.csv", "right": "right.csv"},
            "truth": "classes.csv",
            "n_clusters": 3,
            "figures": "none",
        },
        "pictures": {"data": "pictures.npy", "image_shape": [8, 6], "n_clusters": 2},
    }
    runs = {
        "auto": {"datasets": ["scene", "pictures"]},
        "cheat": {"datasets": ["scene"], "method": "kmeans", "labelled_only": True},
        AWKWARD.run: {"datasets": [AWKWARD.dataset], "method": "csmsc"},
        "damaged": {"datasets": [AWKWARD.dataset], "sweep": {"simulate.missing": [0.4, 0.2]}},
    }
    failure = {"dataset": "lost <i>", "message": "lost.hdr has no data file."}
    config = {"seeds": [0, 1], "datasets": datasets, "runs": runs}
    return deliver(folder, config, failures=[failure | {"run": run} for run in ("auto", "cheat")])


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    assert path, "CI must install Chromium"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@dataclass
class Visits:
    """Opens reports with no network, and notes whatever goes wrong on them."""

    browser: object
    faults: list

    def __call__(self, folder, width=1280, **options):
        address = (folder / "report.html").as_uri()
        size = {"width": width, "height": 800}
        page = self.browser.new_context(offline=True, viewport=size, **options).new_page()
        page.on("pageerror", self.faults.append)
        page.on("dialog", self.faults.append)
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        own = (address, "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(own) or self.faults.append(r.url))
        page.goto(address)
        return page


@pytest.fixture
def visit(browser):
    visits = Visits(browser, [])
    yield visits
    for context in browser.contexts:
        context.close()
    assert not visits.faults
