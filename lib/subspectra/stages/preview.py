"""What the report needs of a dataset itself, whatever the run."""

from collections.abc import Sequence

from subspectra.dataset import Dataset
from subspectra.record import Record
from subspectra.report.backdrop import Backdrop
from subspectra.report.probe import Probe
from subspectra.stages.clean import Cleaned


class Preview(Record):
    backdrop: Backdrop | None  # None without a grid
    probe: Probe


def run(ingest: Dataset, clean: Cleaned, composite_nm: Sequence[float] | None = None) -> Preview:
    return Preview(
        Backdrop.of(clean.physical(ingest), composite_nm), Probe.of(clean.applied_to(ingest))
    )
