"""Each view → its leading components."""

from subspectra.dataset import Dataset
from subspectra.features.projection import Projection
from subspectra.features.sampling import Survey
from subspectra.record import Record
from subspectra.stages.clean import Cleaned


class Reduced(Record):
    steps: dict[str, tuple[Projection, ...]]
    data: Dataset


def run(
    ingest: Dataset, clean: Cleaned, reduction: str, n_components: int, rescale: bool
) -> Reduced:
    data = clean.applied_to(ingest)
    steps: dict[str, tuple[Projection, ...]] = {
        name: (Projection.fit(Survey.of(data.only(name)), reduction, n_components, rescale),)
        for name in data.views
    }
    return Reduced(steps, data.transformed(steps))


def reduced_data(ingest: Dataset, clean: Cleaned, reduce: Reduced | None) -> Dataset:
    """What the features are made from, whether or not the run has this stage."""
    return reduce.data if reduce else clean.applied_to(ingest)
