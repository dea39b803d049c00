"""`report.html`: one file that needs no network."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from subspectra.cache import Cache
from subspectra.export.clusters import pixel_hectares
from subspectra.export.palette import palette
from subspectra.files import write_text
from subspectra.manifest import read_manifest
from subspectra.metrics import score
from subspectra.partition.nearest import CONFIDENCE, LABEL
from subspectra.report import figures
from subspectra.report.summary import SCORES, write_summary
from subspectra.review.legend import Legend
from subspectra.review.typicality import DISTANCE
from subspectra.wording import as_ranges

N_SPOTS_SHOWN = 10

Task = Mapping[str, Any]


def write_report(cache: Cache, task: Task) -> None:
    output = cache.folders.output
    manifests = {run["folder"]: read_manifest(output / run["folder"]) for run in task["runs"]}
    grouped: dict[str, dict[str, list[Task]]] = defaultdict(lambda: defaultdict(list))
    for run in task["runs"]:
        facts = manifests[run["folder"]]
        grouped[facts["dataset"]][facts["run"]].append({**run, **facts})
    datasets = {
        dataset: [_run(cache, seeds) for seeds in runs.values()]
        for dataset, runs in grouped.items()
    }
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        key=task["key"], datasets=datasets, score_names=SCORES, credits=task["credits"]
    )
    write_summary(output / "summary.csv", manifests)
    write_text(output / "report.html", page)


def _run(cache: Cache, seeds: Sequence[Task]) -> dict[str, Any]:
    """All that the page shows of a run: figures over all seeds, and the most typical in full."""
    preview = cache.get(seeds[0]["stages"]["preview"])
    on_grid = bool(preview.shown.size)
    assignments = [cache.get(seed["stages"]["distance"]) for seed in seeds]
    shown = preview.shown if on_grid else np.arange(assignments[0].data.n_samples)
    assigned = [assignment.data.take_anywhere(shown) for assignment in assignments]
    typical = _most_typical([values[..., LABEL] for values in assigned])
    facts, keys = seeds[typical], seeds[typical]["stages"]
    profiles = cache.get(keys["describe"])
    legend, data = assignments[typical].legend, assignments[typical].data
    class_colours = _class_colours(facts, legend)
    measures = [seed.get("scores", {}) | {"seconds": seed["seconds"]} for seed in seeds]

    maps = {}
    if on_grid:
        labels = assigned[typical][..., LABEL].astype(int)
        maps[preview.caption] = figures.picture(preview.composite)
        maps["Clusters"] = figures.label_picture(labels, legend.colours)
        if "classes" in facts:
            truth = cache.get(keys["truth"]).labels[shown] * (shown >= 0)
            maps["Truth, in the colours of the matching clusters"] = figures.label_picture(
                truth, class_colours
            )
        for caption, values in {
            "Confidence: white is sure": assigned[typical][..., CONFIDENCE],
            "Distance from the cluster: white is 2 or more": assigned[typical][..., DISTANCE] / 2,
        }.items():
            maps[caption] = figures.grey_picture(values, labels > 0)
    settings = {
        key: facts[key] for key in ("dataset_settings", "run_settings", "stage_seconds", "inputs")
    }
    return {
        **facts,
        "n_seeds": len(seeds),
        "spread": {
            name: (np.mean(values := [m[name] for m in measures]), np.std(values))
            for name in measures[0]
        },
        "peak_mb": max(seed["peak_mb"] for seed in seeds),
        "on_grid": on_grid,
        "maps": maps,
        "spectra": figures.spectra_chart(profiles, [*legend.colours.values()], on_grid),
        "k_chart": "k_scores" in facts and figures.k_chart(facts["k_scores"]),
        "pixel_hectares": pixel_hectares(data),
        "spots": profiles.oddities.spots[:N_SPOTS_SHOWN],
        "sample_ids": data.sample_ids,
        "several_tiles": sum(len(grid.tiles) for grid in data.grids) > 1,
        "clusters": list(zip(legend.entries, profiles.sizes.tolist(), strict=True)),
        "class_colours": class_colours,
        "dropped": {
            view: {reason: as_ranges(bands) for reason, bands in reasons.items()}
            for view, reasons in preview.dropped.items()
        },
        "settings": json.dumps(settings, indent=2, ensure_ascii=False),
    }


def _most_typical(labellings: Sequence[np.ndarray]) -> int:
    """The one that agrees best with the others, by ARI. The truth plays no part."""
    agreement = np.zeros(len(labellings))
    for first, second in combinations(range(len(labellings)), 2):
        if (labelled := labellings[first] > 0).any():
            pair = labellings[first][labelled], labellings[second][labelled]
            agreement[[first, second]] += score(*pair).ari
    return int(agreement.argmax())


def _class_colours(facts: Task, legend: Legend) -> dict[int, str]:
    """A class takes its cluster's colour, or one that no cluster has."""
    classes, last = facts.get("classes", []), legend.clusters[-1].number
    spare = iter(palette(last + len(classes))[last:])
    return {c["number"]: legend.colours.get(c["cluster"]) or next(spare) for c in classes}
