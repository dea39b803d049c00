"""Which reader opens a source. The first bytes decide, since names often mislead."""

import re
from typing import Literal

from subspectra.errors import InputError
from subspectra.readers.contents import data_in, labels_in, map_in
from subspectra.readers.envi import EnviHeader, data_file, open_envi
from subspectra.readers.matrix import Labels, Matrix
from subspectra.readers.options import DataOptions
from subspectra.readers.raster import Raster
from subspectra.readers.sources import Source, check_start, envi_header, reading
from subspectra.readers.variables import Container

POLYGON_SUFFIXES = (".shp", ".gpkg", ".geojson", ".json", ".fgb", ".kml", ".gml")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".xlsx", ".xlsm")
# ENVI also keeps headers beside files of other formats.
_SELF_DESCRIBING = [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\x89PNG", b"\xff\xd8\xff\xe0"]
_SELF_DESCRIBING += [b"\0\0\0\x0cjP", b"EHFA_", b"PCIDSK", b"HEAD74", b"NITF"]
_ZARR_MARKS = ("zarr.json", ".zarray", ".zgroup")


def open_data(source: Source, options: DataOptions, on_grid: bool = False) -> Raster | list[Matrix]:
    with reading(source):
        match opened := open_file(source):
            case Container():
                return data_in(opened, options, on_grid)
            case "table":
                from subspectra.readers.tables import table_view

                return [table_view(source, options)]
            case "pictures":
                from subspectra.readers.pictures import open_pictures

                return [open_pictures(source)]
            case "polygons":
                raise InputError(
                    f"{source} is read as polygons. Give it as a mask or truth, or export its "
                    "pixels as GeoTIFF."
                )
        return opened


def open_map(source: Source, options: DataOptions, role: str) -> Raster:
    """The raster that is a scene's `truth` or `mask`."""
    with reading(source):
        opened = open_file(source)
        if opened == "table":
            from subspectra.readers.tables import table_as_container

            opened = table_as_container(source, options.table)
        if isinstance(opened, Container):
            opened = map_in(opened, options, role)
    if not isinstance(opened, Raster) or opened.n_bands != 1:
        found = f"has {opened.n_bands} bands" if isinstance(opened, Raster) else "is no raster"
        raise InputError(f"{source} {found}. As a scene's {role}, give a single band or polygons.")
    return opened


def open_labels(source: Source, options: DataOptions) -> Labels:
    with reading(source):
        match opened := open_file(source):
            case Container():
                return labels_in(opened, options)
            case "table":
                from subspectra.readers.tables import table_labels

                return table_labels(source, options)
            case "pictures":
                from subspectra.readers.pictures import folder_labels

                return folder_labels(source)
    raise InputError(
        f"{source} is the truth of a scene, but the data has no grid. Give a table or an array "
        "with one label for each sample."
    )


def open_file(
    source: Source,
) -> Container | Raster | list[Matrix] | Literal["table", "pictures", "polygons"]:
    if source.path.is_dir():
        if not any((source.path / mark).exists() for mark in _ZARR_MARKS):
            return "pictures"
        from subspectra.readers.zarr_store import open_zarr

        return open_zarr(source)
    start = check_start(source.path)
    if container := _container(source, start):
        return container
    if source.suffix in TABLE_SUFFIXES:
        return "table"
    if source.suffix in POLYGON_SUFFIXES:
        return "polygons"
    return _open_raster(source)


def _open_raster(source: Source) -> Raster | list[Matrix]:
    pixels, header_path = source, envi_header(source.path)
    if source.suffix == ".hdr":
        pixels, header_path = Source(data_file(source.path)), source.path
    header = EnviHeader(header_path) if header_path else None
    if (
        not check_start(pixels.path).startswith(tuple(_SELF_DESCRIBING))
        and header
        and header.is_envi
    ):
        return open_envi(source, header, pixels.path)
    from subspectra.readers.gdal import open_gdal

    return open_gdal(pixels)


def _container(source: Source, start: bytes) -> Container | None:
    from subspectra.readers.numpy_files import open_matrix_market, open_npy, open_npz

    if b"\x89HDF" in (start[:4], start[512:516]):
        from subspectra.readers.hdf5 import open_hdf5

        return open_hdf5(source)
    if source.suffix == ".mat":
        from subspectra.readers.matlab import open_matlab

        return open_matlab(source)
    if start.startswith((b"CDF\1", b"CDF\2")):
        from subspectra.readers.netcdf3 import open_netcdf3

        return open_netcdf3(source)
    if re.search(r"idx\d-\w+(\.gz)?$|\.idx(\.gz)?$", source.path.name):
        from subspectra.readers.idx import open_idx

        return open_idx(source)
    openers = {".npy": open_npy, ".npz": open_npz, ".mtx": open_matrix_market}
    return openers[source.suffix](source) if source.suffix in openers else None
