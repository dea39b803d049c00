"""Curves of a measure against a swept setting. A sweep of damage gives a robustness curve."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from subspectra.export.palette import palette
from subspectra.report.charts import MUTED, Chart, Series
from subspectra.report.comparison import Row, grouped
from subspectra.report.tables import HEADINGS

LOG_FROM_RATIO = 50


def sweep_charts(rows: Sequence[Row]) -> list[Chart]:
    """For each swept key, with a line for each run and each value of its other keys."""
    charts = []
    runs = [row for row in rows if not row.is_added]
    for key in dict.fromkeys(key for row in runs for key in row.swept[1]):
        swept = [row for row in runs if key in row.swept[1]]
        known = [m for m in HEADINGS if any(m in row.measures for row in swept)]
        wanted = ("oa", "nmi") if "oa" in known else ("stability", "coherence", "agreement")
        charts += [_chart(key, measure, swept) for measure in wanted if measure in known]
    return [chart for chart in charts if any(len(line.y) > 1 for line in chart.series)]


def _chart(key: str, measure: str, rows: Sequence[Row]) -> Chart:
    values = list(dict.fromkeys(row.swept[1][key] for row in rows))
    places: dict[str, float] | None = None
    with suppress(ValueError):
        places = {value: float(value) for value in values}
        values.sort(key=places.__getitem__)

    def line(name: str, colour: str, at: dict[str, Row | None], dashed: bool = False) -> Series:
        points = {
            v: row.measures[measure]
            for v in values
            if (row := at.get(v)) and measure in row.measures
        }
        x = [places[value] for value in points] if places else list(points)
        y, sd = [p.mean for p in points.values()], [p.sd or 0 for p in points.values()]
        return Series(name, colour, x, y, "dashed" if dashed else "marked", sd if any(sd) else None)

    def name_of(row: Row) -> str:
        base, swept = row.swept
        others = [f"{other}={value}" for other, value in swept.items() if other != key]
        return ", ".join([base, *others]) + " †" * bool(row.flags)

    lines = grouped(rows, name_of)
    series = [
        line(name, colour, {row.swept[1][key]: row for row in own})
        for (name, own), colour in zip(lines.items(), palette(len(lines)), strict=True)
    ]
    baselines = grouped(rows, lambda row: row.swept[1][key])
    # Where a second key changes the data, no one baseline belongs to a value.
    if not any(row.method == "kmeans" for row in rows) and all(
        len({row.baseline for row in own}) == 1 for own in baselines.values()
    ):
        at = {value: own[0].baseline for value, own in baselines.items()}
        series.append(line("k-means", MUTED, at, dashed=True))

    numbers = np.array([*places.values()] if places else [0])
    is_damage = key.startswith("simulate.")
    caption = "Means over the seeds, with their standard deviation." * (len(rows[0].seeds) > 1)
    if measure == "oa" and not is_damage:
        caption += " Picking the best value here uses the truth, so its score flatters."
    return Chart(
        re.sub(r"\W", "_", f"sweep_{key}_{measure}"),
        f"{'Robustness: ' * is_damage}{HEADINGS[measure]} by {key}",
        caption.strip(),
        key,
        HEADINGS[measure],
        [line for line in series if len(line.y)],
        log_x=bool(numbers.min() > 0 and numbers.max() >= LOG_FROM_RATIO * numbers.min()),
    )
