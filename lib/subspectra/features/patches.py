"""The square of pixels around each pixel, as one vector."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from subspectra.blocks import Block, Step


class Patches(Step):
    """Reflects at the grid's border. A neighbour without data is replaced by the centre pixel."""

    size: int

    @property
    def halo(self) -> int:
        return self.size // 2

    def n_outputs(self, n_inputs: int) -> int:
        return n_inputs * self.size**2

    def transform(self, block: Block) -> np.ndarray:
        patches = self._windows(block.values, block.core).copy()
        if not block.valid.all():
            holes = ~self._windows(block.valid[..., None], block.core)
            np.copyto(patches, block.values[block.core, :, None, None], where=holes)
        return patches.reshape(*block.span.shape, -1)

    def _windows(self, values: np.ndarray, core: slice) -> np.ndarray:
        """Core rows × columns × size × size × features."""
        absent = self.halo - core.start, self.halo - (len(values) - core.stop)
        padded = np.pad(values, (absent, (self.halo, self.halo), (0, 0)), mode="reflect")
        return np.moveaxis(sliding_window_view(padded, (self.size,) * 2, axis=(0, 1)), 2, -1)
