"""Streaming: samples are read in spans of whole rows, and steps map one block at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from subspectra.parallel import in_order
from subspectra.record import Record

BLOCK_VALUES = 2**22


@dataclass(frozen=True)
class Span:
    """Rows `top` to `bottom` of one grid. A table counts as one grid with a single column."""

    grid: int
    top: int
    bottom: int
    grid_rows: int
    cols: int
    grid_start: int  # the number of the grid's first sample

    @property
    def samples(self) -> slice:
        return slice(*(self.grid_start + row * self.cols for row in (self.top, self.bottom)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.cols

    def widened(self, halo: int) -> "Span":
        return replace(
            self, top=max(self.top - halo, 0), bottom=min(self.bottom + halo, self.grid_rows)
        )


def split_rows(shapes: Sequence[tuple[int, int]], width: int, min_rows: int = 1) -> list[Span]:
    """Cover grids of these shapes with spans that suit `width` values per sample."""
    spans, start = [], 0
    for grid, (rows, cols) in enumerate(shapes):
        height = max(min_rows, BLOCK_VALUES // (cols * max(width, 1)))
        spans += [
            Span(grid, top, min(top + height, rows), rows, cols, start)
            for top in range(0, rows, height)
        ]
        start += rows * cols
    return spans


@dataclass(frozen=True)
class Lazy:
    """A samples × features array that is read or computed one span at a time.

    `read` takes any span, may be called from several threads, and returns a 2-D array.
    `spans` covers the samples in order, in pieces that are cheap to read.
    """

    n_features: int
    dtype: np.dtype
    read: Callable[[Span], np.ndarray]
    spans: Sequence[Span]

    @property
    def shape(self) -> tuple[int, int]:
        return self.spans[-1].samples.stop, self.n_features

    def pieces(self) -> Iterator[np.ndarray]:
        return in_order(self.read, self.spans)

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        whole = np.empty(self.shape, dtype or self.dtype)
        for piece, span in zip(self.pieces(), self.spans, strict=True):
            whole[span.samples] = piece
        return whole


@dataclass(frozen=True)
class Block:
    """The values of a span, as rows × columns × features.

    The rows outside `core` are halo: context for a spatial step. Values are meaningless
    where `valid` is false.
    """

    values: np.ndarray
    valid: np.ndarray
    core: slice
    span: Span

    @property
    def flat(self) -> np.ndarray:
        return self.values.reshape(-1, self.values.shape[-1])

    @property
    def samples(self) -> np.ndarray:
        """The valid samples, as samples × features."""
        return self.flat if self.valid.all() else self.values[self.valid]


class Step(Record):
    """A learnt state that maps blocks. A subclass's `fit` class method learns it."""

    @property
    def halo(self) -> int:
        """How many rows of context `transform` needs above and below."""
        return 0

    def n_outputs(self, n_inputs: int) -> int:
        return n_inputs

    def transform(self, block: Block) -> np.ndarray:
        """Map a block to float32 features for its core rows, leaving the block unchanged."""
        raise NotImplementedError
