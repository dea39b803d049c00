"""Each view → the same, smoothed within its edges. It is stored, being costly and small."""

from subspectra.blocks import Step
from subspectra.dataset import Dataset
from subspectra.features.robust_mnf import MAX_PATCHY_ROUGHNESS, RobustMNF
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
            return Mapped({}, None, (_why_not(measured.roughness),))
        smoothing = 1.0
    steps: dict[str, tuple[Step, ...]] = {
        name: (step,) for name in data.views if (step := Smoothing.fit(data.only(name), smoothing))
    }
    if not steps:
        return Mapped({}, None)
    note = f"Features were smoothed (smoothing: {smoothing:g}). Set it to 0 for a per-pixel map."
    return Mapped(steps, data.transformed(steps), (note,))


def _why_not(roughness: float | None) -> str:
    if roughness is None:
        return "The map is not smoothed, because too few valid pixels adjoin."
    return (
        f"The map is not smoothed, because neighbouring pixels differ: their roughness is "
        f"{roughness:.3f}, above {MAX_PATCHY_ROUGHNESS}. Set smoothing: 1 to overrule this."
    )
