"""Spectral libraries: named reference spectra, from ENVI files or tables."""

import re
from dataclasses import dataclass

import numpy as np

from subspectra.errors import InputError
from subspectra.readers.cells import read_cells
from subspectra.readers.columns import Columns, TableColumn, find_columns
from subspectra.readers.formats import open_file
from subspectra.readers.matrix import Matrix
from subspectra.readers.numerals import is_numeral, is_text, number
from subspectra.readers.options import Table
from subspectra.readers.sources import Source, expand, reading
from subspectra.readers.wavelengths import from_names, in_nanometres

DELETED_BELOW = -1e30  # how the USGS marks a channel without a value
_WAVELENGTH_TITLE = re.compile(r"wave|wvl|^wl(?![a-z])|lambda|λ|^\W*(nm|[uµμ]m)\W*$", re.IGNORECASE)
_UNIT = re.compile(r"(?<![a-z])(nm|nanomet|[uµμ]m|micro|cm-1|wavenumber)", re.IGNORECASE)
_NO_SPECTRUM = re.compile(r"bands?([\W_]?(no\.?|number))?|fwhm.*|index|#|", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Library:
    source: Source
    names: tuple[str, ...]
    spectra: np.ndarray  # spectra × channels, NaN where there is no value
    wavelengths_nm: np.ndarray | None


def read_libraries(given: str, options: Table) -> list[Library]:
    """One for each file, since each may have its own wavelengths."""
    libraries = []
    for source in expand(given):
        with reading(source):
            match open_file(source):
                case "table":
                    table = options.model_copy(update={"header": True})
                    library = _from_table(find_columns(source, read_cells(source, table), table))
                case [Matrix(is_library=True) as matrix]:
                    library = _from_envi(matrix)
                case _:
                    raise InputError(
                        f"{source} is no spectral library. Give an ENVI library, or a table with "
                        "a column of wavelengths and a column for each spectrum."
                    )
        library.spectra[~np.isfinite(library.spectra) | (library.spectra < DELETED_BELOW)] = np.nan
        libraries.append(library)
    return libraries


def _from_envi(matrix: Matrix) -> Library:
    spectra = matrix.load().astype(float)
    spectra[spectra == matrix.nodata] = np.nan
    spectra *= 1 if matrix.scale is None else matrix.scale
    spectra += 0 if matrix.offset is None else matrix.offset
    names = matrix.ids or _numbered(len(spectra))
    return Library(matrix.source, names, spectra, matrix.wavelengths_nm)


def _from_table(table: Columns) -> Library:
    """Spectra are columns beside one of wavelengths, or rows under a header of wavelengths."""
    axis = next((c for c in table.columns if _WAVELENGTH_TITLE.search(c.name)), None)
    return _from_columns(table, axis) if axis else _from_rows(table)


def _from_rows(table: Columns) -> Library:
    titles = {column: _spelt_plainly(column.name, table.decimal) for column in table.columns}
    bands = [column for column, title in titles.items() if re.match(r"[A-Za-z_]?\d", title)]
    wavelengths = from_names([titles[column] for column in bands])
    if wavelengths is None:
        raise InputError(
            f"{table.source} names no wavelengths. Title their column `wavelength`, or give a row "
            "for each spectrum under a header of wavelengths."
        )
    texts = [c.cells for c in table.columns if c not in bands and any(map(is_text, c.cells))]
    names = max(texts, key=lambda cells: len(set(cells)), default=_numbered(len(table.lines)))
    spectra = np.column_stack([_values(table, column) for column in bands])
    return Library(table.source, names, spectra, wavelengths)


def _spelt_plainly(title: str, decimal: str) -> str:
    value = number(title, decimal)
    return title.replace(",", ".") if value is None else f"{value:f}"


def _from_columns(table: Columns, axis: TableColumn) -> Library:
    """Band numbers, widths and remarks are no spectra."""
    columns = [
        column
        for column in table.columns
        if column is not axis
        and not _NO_SPECTRUM.fullmatch(column.name)
        and any(map(is_numeral, column.cells))
    ]
    if not columns:
        raise InputError(f"{table.source} has no spectrum. Add a titled column for each.")
    spectra = np.array([_values(table, column) for column in columns])
    listed, unit = _values(table, axis), _UNIT.search(axis.name)
    if (known := np.isfinite(listed)).any() and not known.all():
        line = table.lines[known.argmin()]
        raise InputError(f"{table.source}, row {line}, has no wavelength. Fill it in or remove it.")
    wavelengths = in_nanometres(listed, unit[1] if unit else None)
    return Library(table.source, tuple(column.name for column in columns), spectra, wavelengths)


def _values(table: Columns, column: TableColumn) -> np.ndarray:
    if column.values is None:
        cells = zip(table.lines, column.cells, strict=True)
        line, cell = next((n, cell) for n, cell in cells if number(cell, table.decimal) is None)
        raise InputError(
            f"{table.source}, row {line}, column {column}: {cell!r} is not a number. "
            "Correct or empty that cell, or remove the column."
        )
    return column.values


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"Spectrum {place}" for place in range(1, count + 1))
