"""A folder of pictures. Its subfolders are the classes."""

from math import prod
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from subspectra.errors import InputError
from subspectra.readers.matrix import Labels, Matrix
from subspectra.readers.raster import shape_text
from subspectra.readers.sources import Source, check_start, files_in, reading

_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".pgm", ".ppm", ".webp", ".tif", ".tiff"}
_ORIENTATION_TAG = 274  # values above 4 turn the picture on its side


def open_pictures(source: Source) -> Matrix:
    paths = _pictures_in(source.path)
    sizes, modes = zip(*map(_size_and_mode, paths), strict=True)
    for path, size in zip(paths, sizes, strict=True):
        if size != sizes[0]:
            raise InputError(
                f"{path} is {shape_text(size)} pixels, but {paths[0]} is {shape_text(sizes[0])}. "
                "Resize the pictures to one size."
            )
    mode = "RGB" if "RGB" in modes else modes[0]
    if "F" in modes and len(set(modes)) > 1:
        other = next(path for path, own in zip(paths, modes, strict=True) if own != "F")
        raise InputError(
            f"{other} has 8 bits a value, but {paths[modes.index('F')]} has more. "
            "Convert the pictures to one depth."
        )
    shape = (*sizes[0], 3) if mode == "RGB" else sizes[0]

    def load() -> np.ndarray:
        values = np.empty((len(paths), prod(shape)), "f4" if mode == "F" else "u1")
        for row, path in zip(values, paths, strict=True):
            with reading(path), Image.open(path) as picture:
                row[:] = np.asarray(ImageOps.exif_transpose(picture).convert(mode)).ravel()
        return values

    size, ids = (len(paths), prod(shape)), _ids(source.path, paths)
    return Matrix(source, source.path.name, size, load, ids=ids, image_shape=shape)


def folder_labels(source: Source) -> Labels:
    ids = _ids(source.path, _pictures_in(source.path))
    # The innermost folder, so that train/cat and test/cat are one class.
    return Labels(np.array([Path(name).parent.name for name in ids]), ids)


def _ids(folder: Path, paths: list[Path]) -> tuple[str, ...]:
    return tuple(path.relative_to(folder).as_posix() for path in paths)


def _pictures_in(folder: Path) -> list[Path]:
    paths = [
        path
        for path in files_in(folder)
        if path.suffix.lower() in _SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise InputError(
            f"{folder} is a folder without pictures. For scenes, name the files or use a glob "
            f"such as {folder / '*.hdr'}."
        )
    return paths


def _size_and_mode(path: Path) -> tuple[tuple[int, int], str]:
    check_start(path)
    scenes = f"{path} (if it is a scene, give a glob such as *{path.suffix} instead of its folder)"
    with reading(scenes if ".tif" in path.suffix.lower() else path), Image.open(path) as picture:
        turned = picture.getexif().get(_ORIENTATION_TAG, 1) > 4
        size = picture.size if turned else picture.size[::-1]
        if picture.mode.startswith(("I", "F")):
            return size, "F"
        return size, "L" if picture.mode in ("1", "L", "LA") else "RGB"
