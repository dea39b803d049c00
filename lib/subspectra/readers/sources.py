"""Which files a dataset is made of, found from their names alone."""

import glob
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from subspectra.errors import InputError, SubspectraError
from subspectra.readers.options import DataOptions, Sources, is_pattern

ENVI_DATA_SUFFIXES = ["", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".bin", ".sli", ".cube"]
ENVI_DATA_SUFFIXES += [".hyspex", ".envi", ".rfl", ".cls", ".gz", ".img.gz", ".dat.gz"]
_APPENDED_SIDECARS = (".aux.xml", ".msk")
_SIDECARS = (".prj", ".wld", ".tfw", ".tifw", ".pgw", ".jgw", ".j2w", ".blw", ".bpw", ".trl")
_SHAPEFILE_PARTS = (".shx", ".dbf", ".cpg")
_REFUSED = {
    (".pkl", ".pickle", ".pt", ".pth", ".joblib"): "is a pickle, which is not safe to load. "
    "Save its arrays as .npy or .npz",
    (".xls", ".ods"): "is a kind of spreadsheet that is not read. Save it as .xlsx or .csv",
}


@dataclass(frozen=True)
class Source:
    """A file or folder, and perhaps the name of a variable, sheet, layer or column in it."""

    path: Path
    name: str | None = None

    def __str__(self) -> str:
        return f"{self.path}::{self.name}" if self.name else str(self.path)

    @property
    def suffix(self) -> str:
        """The suffix that tells the format, behind any `.gz`."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Libraries report a damaged file with exceptions of every kind."""
    try:
        yield
    except (SubspectraError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = " ".join(str(error.__cause__ or error).split()).rstrip(".")
        raise InputError(
            f"{source} cannot be read ({cause}). It may be truncated, damaged or in another "
            "format: copy or export it again."
        ) from error


def check_start(path: Path) -> bytes:
    """Refuse a file that is plainly not data, and return its first bytes."""
    with path.open("rb") as file:
        start = file.read(520)
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is a Git LFS pointer, not the data. Run `git lfs pull`.")
    if not start:
        raise InputError(f"{path} is empty. Copy or export it again.")
    for suffixes, reason in _REFUSED.items():
        if path.suffix.lower() in suffixes:
            raise InputError(f"{path} {reason}.")
    return start


def data_paths(options: DataOptions) -> list[Path]:
    """Every file that the dataset is read from."""
    presence = options.presence
    flags = [*presence.values()] if isinstance(presence, dict) else [presence]
    views = [options.data, *options.views.values()]
    return _with_companions([*views, options.mask, *flags, options.paired])


def truth_paths(options: DataOptions) -> list[Path]:
    return _with_companions([options.truth])


def as_list(sources: Sources | None) -> list[str]:
    return [sources] if isinstance(sources, str) else sources or []


def expand(sources: Sources | None) -> list[Source]:
    """One source for each file: lists keep their order, and globs are sorted naturally."""
    found = []
    for text in as_list(sources):
        pattern, _, name = text.partition("::")
        found += [Source(path, name or None) for path in _matches(Path(pattern).expanduser())]
    # A shell's `*` also matches headers and sidecars, which are no scenes of their own.
    sidecars = {path for source in found for path in _sidecars(source.path)}
    return [source for source in dict.fromkeys(found) if source.path not in sidecars]


def natural_key(path: Path) -> list[str | int]:
    """Sorts tile_2 before tile_10."""
    parts = re.split(r"(\d+)", str(path))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def files_in(folder: Path) -> list[Path]:
    return sorted((path for path in folder.rglob("*") if path.is_file()), key=natural_key)


def envi_header(data: Path) -> Path | None:
    """The header that belongs to a data file, if there is one."""
    plain = data.with_name(data.name.removesuffix(".gz"))
    stems = [data, plain]
    if plain.suffix.lower() in ENVI_DATA_SUFFIXES or not envi_data(plain.with_suffix(".hdr")):
        stems.append(plain.with_suffix(""))
    return next(_existing(stems, [".hdr"]), None)


def envi_data(header: Path) -> list[Path]:
    """The data files that a header may describe."""
    stem = header.with_suffix("")
    found = list(_existing([stem], ENVI_DATA_SUFFIXES))
    return [stem] if stem in found else found or list(_existing([stem], [".tif", ".tiff", ".pix"]))


def _matches(path: Path) -> list[Path]:
    if path.exists():
        return [path]
    if not is_pattern(path):
        raise InputError(f"{path} does not exist. Check the path and its spelling.")
    # The folders that exist are meant literally, even if their names have brackets.
    root = next(folder for folder in path.parents if folder.is_dir())
    names = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    if not names:
        raise InputError(f"No file matches {path}. Check the path and its spelling.")
    return sorted((root / name for name in names), key=natural_key)


def _existing(stems: Iterable[Path], suffixes: Iterable[str]) -> Iterator[Path]:
    for stem in stems:
        for suffix in suffixes:
            spellings = (Path(f"{stem}{suffix}"), Path(f"{stem}{suffix.upper()}"))
            if found := next(filter(Path.is_file, spellings), None):
                yield found


def _sidecars(path: Path) -> list[Path]:
    if path.is_dir() or path.suffix.lower() in (".hdr", *_SIDECARS):
        return []
    replacing = _SIDECARS + (_SHAPEFILE_PARTS if path.suffix.lower() == ".shp" else ())
    found = [*_existing([path], _APPENDED_SIDECARS), *_existing([path.with_suffix("")], replacing)]
    return [*found, header] if (header := envi_header(path)) else found


def _with_companions(groups: Iterable[Sources | None]) -> list[Path]:
    paths = []
    for path in (source.path for group in groups for source in expand(group)):
        paths += files_in(path) if path.is_dir() else [path, *_sidecars(path)]
        if path.suffix.lower() == ".hdr":
            paths += [file for data in envi_data(path) for file in (data, *_sidecars(data))]
    return list(dict.fromkeys(paths))
