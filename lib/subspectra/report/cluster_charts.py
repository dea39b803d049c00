"""Charts of what the clusters are: their spectra, their number, and how they meet the truth."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from subspectra.export.clusters import Portrait
from subspectra.metrics import Scores
from subspectra.report.charts import ACCENT, Chart, Heat, Series
from subspectra.stages.describe import Profiles

GAP_IN_BAND_STEPS = 3
MAX_MARKED_BANDS = 20
MAX_PLAIN_FEATURE_VALUES = 12_000  # more lines than this, in no spectral order, show nothing


def line_breaks(bands: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Where bands were dropped, or one detector's wavelengths overlap the next's."""
    steps = np.diff(places)
    usual = np.median(steps) if len(steps) else 1
    broken = (np.diff(bands) > 1) | (steps * usual < 0)
    if len(bands) >= MAX_MARKED_BANDS:
        broken |= np.abs(steps) > GAP_IN_BAND_STEPS * abs(usual)
    return np.flatnonzero(broken) + 1


def spectra_chart(profiles: Profiles, portraits: Sequence[Portrait], kind: str) -> Chart | None:
    known = profiles.wavelengths_nm is not None
    spectral = known or kind == "scene"
    if kind == "images" or (not spectral and profiles.means.size > MAX_PLAIN_FEATURE_VALUES):
        return None
    places = np.asarray(profiles.wavelengths_nm if known else profiles.bands, float)
    breaks = line_breaks(profiles.bands, places)

    def broken(values: np.ndarray) -> np.ndarray:
        return np.insert(values, breaks, np.nan)

    series = []
    rows = zip(portraits, profiles.means, profiles.deviations, strict=True)
    for place, (portrait, mean, deviation) in enumerate(rows, 1):
        name, colour, x = portrait.entry.name, portrait.entry.colour, broken(places)
        if len(places) < MAX_MARKED_BANDS:
            series.append(Series(name, colour, x, broken(mean), "marked", broken(deviation), place))
        else:
            series.append(Series(name, colour, x, broken(mean), "line", broken(deviation), place))
        for match in portrait.matches[:1]:
            y = broken(match.spectrum)
            series.append(Series(match.name, "#1c2430", x, y, "dashed", None, place, True))
    caption = "With one standard deviation on each side."
    if len(breaks):
        caption += " Lines break where bands are missing or detectors overlap."
    if any(portrait.matches for portrait in portraits):
        caption += " An isolated cluster shows its best match, dashed and scaled to it."
    return Chart(
        "spectra",
        "Mean spectra" if spectral else "Mean features of the first view",
        caption,
        "Wavelength (nm)" if known else "Band" if spectral else "Feature",
        "Value",
        series,
        whole_x=not known,
    )


def k_chart(scores: Mapping[int, float], chosen: int, on_grid: bool) -> Chart:
    measure = (
        "how well samples keep their cluster when they are disturbed, beyond chance"
        if on_grid
        else "how clearly the samples fall into that many groups"
    )
    series = [
        Series("Score", ACCENT, list(scores), list(scores.values()), "marked"),
        Series("Chosen", "#d6282b", [chosen], [scores[chosen]], "mark"),
    ]
    return Chart(
        "k_scores",
        "The score of each k",
        f"The score is {measure}. No label plays a part.",
        "Number of clusters",
        "Score",
        series,
        whole_x=True,
        legend=False,
    )


def confusion_chart(scores: Scores, classes: Sequence[Mapping[str, Any]]) -> Chart:
    matched = scores.matches[scores.matches >= 0]
    order = np.r_[matched, np.setdiff1d(np.arange(len(scores.clusters)), matched)]
    counts = scores.confusion[:, order]
    heat = Heat(
        counts / counts.sum(axis=1, keepdims=True),
        "Share of the class",
        [entry["name"] for entry in classes],
        [str(number) for number in scores.clusters[order]],
        [[str(count or "") for count in row] for row in counts.tolist()],
    )
    caption = "Labelled samples by class and cluster. Clusters are in the order of their classes."
    return Chart("confusion", "Confusion matrix", caption, "Cluster", "Class", heat=heat)


def class_chart(classes: Sequence[Mapping[str, Any]]) -> Chart:
    names, accuracy = ([entry[key] for entry in classes] for key in ("name", "accuracy"))
    bars = Series("Accuracy", ACCENT, names, accuracy, "bars")
    return Chart("class_accuracy", "Accuracy by class", "", "Accuracy", "", [bars], legend=False)
