"""Records on disk, as Zarr groups of arrays and JSON. Nothing is pickled."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.codecs import BloscCodec

from subspectra.blocks import Lazy, Span, split_rows
from subspectra.errors import InputError
from subspectra.files import remove_tree
from subspectra.record import Record

# Chunks are small so that spans read quickly, and packed into few files for inode quotas.
CHUNK_BYTES = 2**21
CHUNKS_PER_SHARD = 32
INLINE_VALUES = 2048  # smaller arrays go into the JSON, for the same reason
# An array takes two files. Beyond so many, such as a network's layers, they share one of bytes.
MAX_OWN_ARRAYS = 10
POOL = "pool"


@dataclass
class _Writer:
    group: zarr.Group
    n_arrays: int = 0
    pooled: list[np.ndarray] = field(default_factory=list)

    def create(self, name: str, shape: tuple[int, ...], dtype: np.dtype) -> zarr.Array:
        self.n_arrays += 1
        return _create(self.group, name, shape, dtype)

    def put(self, name: str, array: np.ndarray) -> dict[str, Any]:
        if self.n_arrays < MAX_OWN_ARRAYS or array.nbytes >= CHUNK_BYTES * CHUNKS_PER_SHARD:
            self.create(name, array.shape, array.dtype)[...] = array
            return {"type": "array", "name": name}
        place = [self.n_pooled_bytes, self.n_pooled_bytes + array.nbytes]
        self.pooled.append(array)
        return {"type": "pooled", "dtype": array.dtype.str, "shape": array.shape, "at": place}

    @property
    def n_pooled_bytes(self) -> int:
        return sum(array.nbytes for array in self.pooled)

    def finish(self) -> None:
        if self.pooled:
            pool = self.create(POOL, (self.n_pooled_bytes,), np.dtype(np.uint8))
            _write_stream(pool, (array.ravel().view(np.uint8) for array in self.pooled))


def save(path: Path, record: Any) -> None:
    with publishing(path) as group:
        write(group, record)


@contextmanager
def publishing(path: Path) -> Iterator[zarr.Group]:
    """A new group that appears at `path` only when whole: absent chunks would read as zeros."""
    partial = path.with_name(f".{path.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        yield zarr.create_group(partial)
        remove_tree(path)
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write(group: zarr.Group, record: Any) -> None:
    writer = _Writer(group)
    group.attrs["record"] = _encode(record, writer, "record")
    writer.finish()


def load(path: Path) -> Any:
    """Read a record back. What was lazy when saved is lazy again."""
    group = zarr.open_group(path, mode="r")
    return _decode(group.attrs["record"], group)


def attributes(path: Path) -> dict[str, Any]:
    return zarr.open_group(path, mode="r").attrs.asdict()


def _encode(value: Any, writer: _Writer, name: str) -> Any:
    """Every JSON object has a "type", so that users' own keys cannot be mistaken for ours."""

    def part(item: Any, step: object) -> Any:
        return _encode(item, writer, f"{name}.{step}")

    if isinstance(value, Record):
        members = {f.name: part(getattr(value, f.name), f.name) for f in fields(value)}  # type: ignore[arg-type]
        kind = f"{type(value).__module__}.{type(value).__name__}"
        return {"type": "record", "class": kind, "fields": members}
    if isinstance(value, dict):
        items = [[key, part(item, number)] for number, (key, item) in enumerate(value.items())]
        return {"type": "dict", "items": items}
    if isinstance(value, list | tuple):
        return [part(item, number) for number, item in enumerate(value)]
    if isinstance(value, Lazy):
        _write_stream(writer.create(name, value.shape, value.dtype), value.pieces())
        shapes = {span.grid: [span.grid_rows, span.cols] for span in value.spans}
        return {"type": "lazy", "name": name, "grids": np.array([*shapes.values()]).tolist()}
    if isinstance(value, np.ndarray):
        if value.size <= INLINE_VALUES:
            values = value.ravel().tolist()
            return {"type": "list", "dtype": value.dtype.name, "shape": value.shape, "of": values}
        return writer.put(name, value)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value):
        matrix = value.tocsr()
        parts = part([matrix.data, matrix.indices, matrix.indptr], "csr")
        return {"type": "sparse", "shape": [int(side) for side in matrix.shape], "parts": parts}
    if isinstance(value, np.generic):
        return value.item()
    return value


def _decode(stored: Any, group: zarr.Group) -> Any:
    match stored:
        case list():
            return tuple(_decode(item, group) for item in stored)
        case {"type": "record", "class": kind, "fields": members}:
            return _record_class(kind)(**{k: _decode(v, group) for k, v in members.items()})
        case {"type": "dict", "items": items}:
            return {key: _decode(item, group) for key, item in items}
        case {"type": "lazy", "name": name, "grids": shapes}:
            return _lazy(_member(group, name), shapes)
        case {"type": "list", "dtype": dtype, "shape": shape, "of": values}:
            return np.array(values, dtype).reshape(shape)
        case {"type": "array", "name": name}:
            return _member(group, name)[...]
        case {"type": "pooled", "dtype": dtype, "shape": shape, "at": [start, stop]}:
            return np.asarray(_member(group, POOL)[start:stop]).view(dtype).reshape(shape)
        case {"type": "sparse", "shape": shape, "parts": parts}:
            from scipy.sparse import csr_array

            return csr_array(_decode(parts, group), shape=tuple(shape))
    return stored


def _record_class(kind: str) -> type[Record]:
    """Only our own records are ever built, whatever a store asks for."""
    module, _, name = kind.rpartition(".")
    if module.startswith("subspectra."):
        found = getattr(import_module(module), name, None)
        if isinstance(found, type) and issubclass(found, Record):
            return found
    raise InputError(f"The store holds {kind!r}, which Subspectra does not write. Make it again.")


def _member(group: zarr.Group, name: str) -> zarr.Array:
    return zarr.open_array(group.store, path=name, mode="r")


def _lazy(array: zarr.Array, shapes: list[tuple[int, int]]) -> Lazy:
    def read(span: Span) -> np.ndarray:
        return np.asarray(array[span.samples])

    return Lazy(array.shape[1], array.dtype, read, split_rows(shapes, array.shape[1]))


def _create(group: zarr.Group, name: str, shape: tuple[int, ...], dtype: np.dtype) -> zarr.Array:
    row_bytes = dtype.itemsize * int(np.prod(shape[1:]))
    chunk_rows = int(np.clip(CHUNK_BYTES // row_bytes, 1, shape[0]))
    shard_rows = chunk_rows * min(CHUNKS_PER_SHARD, -(-shape[0] // chunk_rows))
    return group.create_array(
        name,
        shape=shape,
        dtype=dtype,
        chunks=(chunk_rows, *shape[1:]),
        shards=(shard_rows, *shape[1:]),
        compressors=BloscCodec(cname="lz4", clevel=1, shuffle="shuffle"),
        chunk_key_encoding={"name": "default", "separator": "."},
        config={"write_empty_chunks": True},  # skips a costly comparison with the fill value
    )


def _write_stream(array: zarr.Array, pieces: Iterator[np.ndarray]) -> None:
    """Write whole shards only: writing part of one would read and rewrite all of it."""
    shard = np.empty(array.shards or array.chunks, array.dtype)
    written = filled = 0
    for piece in pieces:
        while len(piece):
            taken = min(len(piece), len(shard) - filled)
            shard[filled : filled + taken] = piece[:taken]
            piece, filled = piece[taken:], filled + taken
            if filled == len(shard) or written + filled == array.shape[0]:
                array[written : written + filled] = shard[:filled]
                written, filled = written + filled, 0
