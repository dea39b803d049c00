"""IDX files, in which MNIST and its relatives come."""

import gzip
import struct

import numpy as np

from subspectra.errors import InputError
from subspectra.readers.binary import flat_array
from subspectra.readers.sources import Source
from subspectra.readers.variables import Container, Variable

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def open_idx(source: Source) -> Container:
    gzipped = source.path.suffix == ".gz"
    with (gzip.open if gzipped else open)(source.path, "rb") as file:
        zero, code, rank = struct.unpack(">HBB", file.read(4))
        if zero or code not in _TYPES:
            raise InputError(f"{source} does not start like an IDX file. Download it again.")
        shape = struct.unpack(f">{rank}I", file.read(4 * rank))
    stored = flat_array(source.path, np.dtype(_TYPES[code]), shape, 4 + 4 * rank, gzipped=gzipped)
    variable = Variable(source.stem, shape, stored)
    return Container(source, [variable], image_shape=shape[1:] if rank > 2 else None)
