"""The table of runs and the table of classes, as CSV and LaTeX."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from subspectra.export.latex import escaped, tabular
from subspectra.export.tables import write_table
from subspectra.files import write_text
from subspectra.report.comparison import MEASURES, Row, Spread, grouped

HEADINGS = {
    "oa": "OA",
    "aa": "AA",
    "kappa": "Kappa",
    "nmi": "NMI",
    "ari": "ARI",
    "purity": "Purity",
    "stability": "Stability",
    "agreement": "Agreement",
    "coherence": "Coherence",
    "seconds": "Seconds",
    "peak_mb": "Peak MB",
}
DECIMALS = {"stability": 2, "agreement": 2, "coherence": 2, "seconds": 1, "peak_mb": 0}
WITHOUT_SPREAD = {"stability", "agreement", "peak_mb"}
PREAMBLE = (
    "% Written by Subspectra. Needs \\usepackage{booktabs}.\n"
    "% Mean and standard deviation over seeds. A dagger marks a run that used the truth.\n"
)

Datasets = Mapping[str, Sequence[Row]]


def measures_in(rows: Iterable[Row]) -> list[str]:
    known = {measure for row in rows for measure in row.measures}
    return [measure for measure in MEASURES if measure in known]


def digits(measure: str, value: float) -> str:
    return f"{value:z.{DECIMALS.get(measure, 3)}f}"


def write_run_tables(folder: Path, datasets: Datasets) -> list[Path]:
    header = ["dataset", "run", "method", "used_truth", "n_seeds", "n_samples", "n_clusters"]
    for measure in MEASURES:
        header += [measure] if measure in WITHOUT_SPREAD else [measure, f"{measure}_sd"]

    def cells(dataset: str, row: Row) -> list[Any]:
        known = {"dataset": dataset, "run": row.name, "used_truth": "; ".join(row.flags)}
        for measure, spread in row.measures.items():
            known |= zip((measure, f"{measure}_sd"), _rounded(spread), strict=True)
        facts = {**row.typical, **known, "n_seeds": len(row.seeds)}
        return [facts.get(column) for column in header]

    rows = (cells(dataset, row) for dataset, own in datasets.items() for row in own)
    write_table(folder / "runs.csv", header, rows)

    measures = measures_in(row for own in datasets.values() for row in own)
    sections = (
        [
            [
                escaped(dataset) if row is own[0] else "",
                _latex_name(row),
                str(row.typical["n_clusters"]),
                *(_latex(m, row.measures.get(m), m in row.best_at) for m in measures),
            ]
            for row in own
        ]
        for dataset, own in datasets.items()
    )
    titles = ["Dataset", "Run", "$k$", *map(HEADINGS.__getitem__, measures)]
    write_text(folder / "runs.tex", PREAMBLE + tabular(2, titles, sections))
    return [folder / "runs.csv", folder / "runs.tex"]


def write_class_tables(folder: Path, datasets: Datasets) -> list[Path]:
    """Each class's accuracy in each run, where there is truth."""
    rows, tables = [], []
    for dataset, own in datasets.items():
        if not (scored := {row: found for row in own if (found := _class_accuracy(row))}):
            continue
        rows += [
            [dataset, row.name, name, *_rounded(spread)]
            for row, found in scored.items()
            for (_, name), spread in found.items()
        ]
        lines = [
            [escaped(name), *(_latex("oa", found.get((number, name))) for found in scored.values())]
            for number, name in sorted({key for found in scored.values() for key in found})
        ]
        tables.append(tabular(1, [escaped(dataset), *map(_latex_name, scored)], [lines]))
    if not rows:
        return []
    write_table(
        folder / "classes.csv", ["dataset", "run", "class", "accuracy", "accuracy_sd"], rows
    )
    write_text(folder / "classes.tex", PREAMBLE + "\n".join(tables))
    return [folder / "classes.csv", folder / "classes.tex"]


def _class_accuracy(row: Row) -> dict[tuple[int, str], Spread]:
    entries = (entry for seed in row.seeds for entry in seed.get("classes", ()))
    classes = grouped(entries, lambda entry: (entry["number"], entry["name"]))
    return {key: Spread.of([entry["accuracy"] for entry in own]) for key, own in classes.items()}


def _rounded(spread: Spread) -> tuple[Any, Any]:
    return round(spread.mean, 6), None if spread.sd is None else round(spread.sd, 6)


def _latex_name(row: Row) -> str:
    return escaped(row.name) + r"$^\dagger$" * bool(row.flags)


def _latex(measure: str, spread: Spread | None, is_best: bool = False) -> str:
    if spread is None:
        return "--"
    mean = digits(measure, spread.mean)
    mean = rf"\mathbf{{{mean}}}" if is_best else mean
    return f"${mean}$" if spread.sd is None else rf"${mean} \pm {digits(measure, spread.sd)}$"
