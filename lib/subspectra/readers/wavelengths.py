"""Wavelengths in nanometres, from the many ways in which files state them."""

import re
from collections.abc import Sequence

import numpy as np

_NM_PER_UNIT = {"nm": 1, "nanomet": 1, "um": 1e3, "µm": 1e3, "μm": 1e3, "micro": 1e3}
_NM_PER_UNIT |= {"mm": 1e6, "millimet": 1e6, "cm": 1e7, "centimet": 1e7, "met": 1e9, "ang": 0.1}
_NUMBER = r"(\d+(?:\.\d+)?)"
_NAME_PATTERNS = (
    rf"{_NUMBER}\s*(nm|nanomet|[uµμ]m|micro)",  # band 3 (450.5 Nanometers)
    rf"^[A-Za-z_]?{_NUMBER}()(?:\s|$)",  # 450.5 (452.1), or X450.5 from R
    rf"\({_NUMBER}()\)$",  # Resize (Band 3:scene) (450.5)
)


def in_nanometres(values: object, unit: str | None = None) -> np.ndarray | None:
    numbers = np.asarray(values, float).ravel()
    unit = (unit or "").strip().lower()
    if unit in ("index", "ghz", "mhz") or not (numbers > 0).any() or np.isnan(numbers).any():
        return None
    if unit.startswith(("wavenumber", "cm-1", "cm^-1", "1/cm")):
        return 1e7 / numbers
    factor = 1e9 if unit == "m" else None
    factor = next((nm for start, nm in _NM_PER_UNIT.items() if unit.startswith(start)), factor)
    if factor is None:
        if np.array_equal(numbers, np.arange(len(numbers)) + numbers[0]) and numbers[0] in (0, 1):
            return None  # band numbers
        factor = 1e3 if numbers.max() < 100 else 1  # no imager works below 100 nm
    return (numbers * factor).round(6)


def from_names(names: Sequence[str | None]) -> np.ndarray | None:
    """Wavelengths that are only written in the names of bands or columns."""
    for pattern in _NAME_PATTERNS:
        found = [match for name in names if (match := re.search(pattern, name or "", re.I))]
        if not found or len(found) < len(names):
            continue
        numbers, unit = np.array([float(match[1]) for match in found]), found[0][2]
        in_nm = numbers.min() >= 200 and numbers.max() <= 20_000
        in_um = numbers.min() >= 0.2 and numbers.max() <= 20 and (numbers % 1).any()
        if unit or (len(found) > 1 and (np.diff(numbers) > 0).mean() > 0.9 and (in_nm or in_um)):
            return in_nanometres(numbers, unit)
    return None
