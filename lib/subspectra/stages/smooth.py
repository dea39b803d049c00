"""Each view → the same, smoothed within its edges. It is stored, being costly and small."""

from subspectra.blocks import Step
from subspectra.dataset import Dataset
from subspectra.features.robust_mnf import RobustMNF
from subspectra.features.smoothing import Smoothing
from subspectra.stages.clean import Cleaned
from subspectra.stages.reduce import Mapped, latest


def run(
    ingest: Dataset, clean: Cleaned, smoothing: float | str, reduce: Mapped | None = None
) -> Mapped:
    data = latest(ingest, clean, reduce)
    if isinstance(smoothing, str):
        measured = next(iter(reduce.steps.values()))[0] if reduce else None
        if not isinstance(measured, RobustMNF):
            measured = RobustMNF.of(clean.applied_to(ingest).first_only(), 12)
        if not measured.patchy:
            return Mapped({}, None, ("Neighbouring pixels differ, so the map is not smoothed.",))
        smoothing = 1.0
    steps: dict[str, tuple[Step, ...]] = {
        name: (step,) for name in data.views if (step := Smoothing.fit(data.only(name), smoothing))
    }
    if not steps:
        return Mapped({}, None)
    note = f"Features were smoothed within their edges, with smoothing: {smoothing:g}."
    return Mapped(steps, data.transformed(steps), (note,))
