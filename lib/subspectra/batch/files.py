"""The files of a batch, and the names that they give their datasets."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from subspectra.batch import Row
from subspectra.manifest import read_manifest
from subspectra.readers.options import is_pattern, root_source
from subspectra.readers.sources import Source, expand
from subspectra.settings import RESERVED_NAMES


def rows_of_files(patterns: Sequence[str], root: Path, output: Path) -> list[Row]:
    """A file is named by the part of its path that its glob leaves open.

    So its name does not change when more files match.
    """
    depths: dict[Source, int] = {}
    for pattern in patterns:
        given = Path(pattern.partition("::")[0]).expanduser()
        fixed = root.joinpath(*takewhile(lambda part: not set(part) & set("*?["), given.parts))
        for source in expand(root_source(pattern, root)):
            depth = len(source.path.parts) - len(fixed.parts) if is_pattern(given, root) else 1
            depths.setdefault(source, max(depth, 1))
    # Together, since a shell's `*` lists a scene's header and its data as two arguments.
    sources = expand([root_source(pattern, root) for pattern in patterns])
    sources = [source for source in sources if not _is_result(source.path, output)]
    names = distinct_names(sources, [depths[source] for source in sources])
    return [Row(str(s), name, {"data": str(s)}) for s, name in zip(sources, names, strict=True)]


def distinct_names(sources: Sequence[Source], depths: Sequence[int]) -> list[str]:
    """Each is made of `depth` parts of its path, or of more where that tells files apart."""
    names = [_name(source, depth) for source, depth in zip(sources, depths, strict=True)]
    counts = Counter(name.lower() for name in names)
    deeper = [
        depth + (counts[name.lower()] > 1 and depth < len(source.path.parts) - 1)
        for source, name, depth in zip(sources, names, depths, strict=True)
    ]
    if deeper == list(depths):
        return names
    longer = distinct_names(sources, deeper)
    return longer if len({name.lower() for name in longer}) > len(counts) else names


def as_name(text: str) -> str:
    """The nearest text that can name a dataset's folder."""
    name = "".join(filter(str.isprintable, text)).replace("\\", "_").lstrip(".")
    return "data" if name.lower() in {"", *RESERVED_NAMES} else name


def _name(source: Source, depth: int) -> str:
    return as_name("_".join([*source.path.parts[-depth:-1], source.stem]))


def _is_result(path: Path, output: Path) -> bool:
    """A recursive glob would take our own maps for new scenes."""
    folders = (folder for folder in path.parents if folder.is_relative_to(output))
    return any(map(read_manifest, folders))
