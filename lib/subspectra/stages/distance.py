"""How unlike its cluster each sample is, and which samples are unclassified for it."""

from dataclasses import replace

from subspectra.dataset import Dataset
from subspectra.features.sampling import spread_over
from subspectra.limits import MAX_SURVEY_VALUES
from subspectra.partition.nearest import LABEL
from subspectra.review.typicality import Digest, Typicality
from subspectra.stages.assign import Assigned
from subspectra.stages.clean import Cleaned

MAX_SAMPLES = 30_000


def run(
    ingest: Dataset, clean: Cleaned, assigned: Assigned, unclassified_above: float | None
) -> Assigned:
    data = clean.applied_to(ingest)
    numbers = spread_over(
        assigned.data.mask, min(MAX_SAMPLES, MAX_SURVEY_VALUES // data.n_features)
    )
    legend = replace(assigned.legend, has_unclassified=unclassified_above is not None)
    widths = [view.n_features for view in data.views.values()]
    labels = assigned.data.take(numbers)[:, LABEL]
    spectra = data.take(numbers)
    digest = Digest.fit(spectra, widths, bool(data.grids))
    step = Typicality.fit(digest, spectra, labels, legend, unclassified_above)
    return Assigned((step,), step.applied_to(data, assigned.data), legend)
