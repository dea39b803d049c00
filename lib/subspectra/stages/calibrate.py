"""White and dark reference scans → their mean lines."""

from subspectra.cleaning.calibration import References
from subspectra.readers.load import read_dataset
from subspectra.readers.options import DataOptions


def run(white: str | None, dark: str | None) -> References:
    return References.fit(
        *(read_dataset(DataOptions(data=s)) if s else None for s in (white, dark))
    )
