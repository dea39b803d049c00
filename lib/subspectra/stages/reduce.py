"""Each view → its leading components."""

from subspectra.blocks import Step
from subspectra.dataset import Dataset
from subspectra.features.components import leading_components
from subspectra.features.robust_mnf import RobustMNF
from subspectra.record import Record
from subspectra.stages.clean import Cleaned


class Mapped(Record):
    """Steps for each view, and the data that they gave."""

    steps: dict[str, tuple[Step, ...]]
    data: Dataset | None  # None if there was nothing to do
    notes: tuple[str, ...] = ()


def run(
    ingest: Dataset, clean: Cleaned, reduction: str, n_components: int, rescale: bool
) -> Mapped:
    data = clean.applied_to(ingest)
    steps: dict[str, tuple[Step, ...]] = {}
    for name in data.views:
        if reduction == "robust_mnf":
            steps[name] = (RobustMNF.of(data.only(name), n_components),)
        else:
            steps[name] = (leading_components(data.only(name), reduction, n_components, rescale),)
    return Mapped(steps, data.transformed(steps))


def latest(ingest: Dataset, clean: Cleaned, *stages: Mapped | None) -> Dataset:
    """The data after the last of these stages that the run has."""
    stored = [stage.data for stage in stages if stage and stage.data]
    return stored[-1] if stored else clean.applied_to(ingest)
