"""Partners for unaligned views, and values for missing ones. These are filled in when read."""

from dataclasses import replace
from typing import Any

import numpy as np

from subspectra.completion.completer import Completer, Fill, Gaps
from subspectra.dataset import Dataset, Truth
from subspectra.errors import InputError
from subspectra.stages.clean import Cleaned


class Completed(Cleaned):
    completer: Completer
    partners: dict[str, np.ndarray]  # view → the row that each sample gets
    gaps: dict[str, Gaps]
    details: dict[str, Any]

    def physical(self, ingest: Dataset) -> Dataset:
        donors = self.completer.donors
        fills = {name: [Fill(gaps, donors[name].values)] for name, gaps in self.gaps.items()}
        return _filled(self._paired(ingest), fills)

    def codes(self, ingest: Dataset) -> Dataset:
        """Each view as its code. A gap takes the mean of its donors' codes."""
        donors, data = self.completer.donors, self._paired(ingest)
        fills = {name: [Fill(gaps, donors[name].codes)] for name, gaps in self.gaps.items()}
        return _filled(data.transformed(self.completer.encoders), fills)

    def _paired(self, ingest: Dataset) -> Dataset:
        return super().physical(ingest.reordered(self.partners))


def _filled(data: Dataset, fills: dict[str, list[Fill]]) -> Dataset:
    filled = data.transformed(fills)
    views = {name: replace(data.views[name], values=v.values) for name, v in filled.views.items()}
    return replace(data, views=views, presence={}, paired=None)


def run(
    ingest: Dataset,
    clean: Cleaned,
    method: str,
    implementation: str,
    **settings: Any,
) -> Cleaned:
    """SURE is always trained, since the method of that name clusters its codes."""
    data = clean.physical(ingest)
    if method == "none" or (method == "quick" and data.is_whole):
        return repeat(ingest, clean, None)
    from subspectra.completion.learning import learn

    encoders, details = learn(clean.applied_to(ingest), implementation, settings)
    encoders = {name: (*clean.normalisers.get(name, ()), *own) for name, own in encoders.items()}
    completed = repeat(ingest, clean, Completer.fit(data, method, encoders))
    assert isinstance(completed, Completed)
    return replace(completed, details=details)


def repeat(ingest: Dataset, clean: Cleaned, completer: Completer | None) -> Cleaned:
    """Complete any data as the fitted data was. Without a completer, keep the whole samples."""
    data = clean.physical(ingest)
    if completer is None:
        return clean if data.is_whole else _whole_only(data, clean)
    partners = completer.partners(data)
    gaps = completer.gaps(clean.physical(ingest.reordered(partners)))
    how = f"(complete: {completer.method})"
    notes = [
        f"{name} was paired anew for {data.loose[name].sum():,} samples {how}. Such partners are "
        "alike, and seldom the same object."
        for name in partners
    ]
    notes += [
        f"{name} is missing for {len(own.numbers):,} samples, and was imputed from like ones {how}."
        for name, own in gaps.items()
    ]
    fields: dict[str, Any] = vars(clean) | {"notes": (*clean.notes, *notes)}
    return Completed(**fields, completer=completer, partners=partners, gaps=gaps, details={})


def starting_views(ingest: Dataset, clean: Cleaned, on_codes: bool) -> Dataset:
    """What a method's features are made from."""
    if on_codes and isinstance(clean, Completed):
        return clean.codes(ingest)
    return clean.applied_to(ingest)


def imputed(clean: Cleaned) -> np.ndarray:
    """Samples × views."""
    return np.column_stack([clean.valid & ~clean.presence.get(v, clean.valid) for v in clean.steps])


def pairing(ingest: Dataset, clean: Cleaned) -> np.ndarray:
    """Samples × views: the row of the input that each sample got, or -1 for none."""
    own = np.arange(ingest.n_samples)
    partners = clean.partners if isinstance(clean, Completed) else {}
    rows = [ingest.true_rows.get(name, own)[partners.get(name, own)] for name in ingest.views]
    return np.where(clean.valid[:, None] & ~imputed(clean), np.column_stack(rows), -1)


def same_class_share(ingest: Dataset, clean: Cleaned, truth: Truth) -> float | None:
    """Of the inferred pairs whose classes are known. Only simulated damage tells them."""
    rows, ours, theirs = pairing(ingest, clean), [], []
    for view, (name, loose) in enumerate(ingest.loose.items()):
        if name in ingest.true_rows:
            inferred = np.flatnonzero(loose & (rows[:, view] >= 0))
            ours += [*truth.labels[inferred]]
            theirs += [*truth.labels[rows[inferred, view]]]
    known = [own == other for own, other in zip(ours, theirs, strict=True) if own and other]
    return float(np.mean(known)) if known else None


def _whole_only(data: Dataset, clean: Cleaned) -> Cleaned:
    valid = data.whole
    if not valid.any():
        raise InputError(
            f"No sample of {data.title} has all its views, paired. Fit with complete: quick."
        )
    note = f"{(data.mask & ~valid).sum():,} samples lack a view or a partner, and get label 0."
    return replace(clean, valid=valid, presence={}, notes=(*clean.notes, note))
