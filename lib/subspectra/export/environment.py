"""The software and machine that made a result."""

import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

PACKAGES = ("subspectra", "numpy", "scipy", "scikit-learn", "torch", "rasterio", "snakemake")


def environment() -> dict[str, str]:
    found = {"platform": f"{platform.system()} {platform.machine()}"}
    found["Python"] = platform.python_version()
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found
