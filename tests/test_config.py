from pathlib import Path

import pytest

from subspectra.config import anchored, expand, read_config
from subspectra.errors import SettingsError
from subspectra.methods.registry import find_method
from subspectra.overrides import parse_yaml

DATASET = "datasets: {a: {data: a.npy, n_clusters: 3}}\n"


def runs(text):
    expanded = expand(anchored(parse_yaml(text, "config.yaml"), Path("/project")))
    for run in expanded:
        given = run.settings.model_dump(include={"features", "graph", "fit"})
        find_method(run.settings.method).resolve(given, on_grid=True, where=f"runs.{run.name}")
    return expanded


def test_sweeps_and_seeds_multiply_and_are_named():
    found = runs(
        DATASET + "data_root: raw\nseeds: [0, 4]\n"
        "runs: {r: {method: egcsc, fit: {keep: 0.5}, "
        "sweep: {fit.regularization: [1, 1e2], n_clusters: [2]}}}"
    )
    assert [run.folder for run in found] == [
        f"a/r@fit.regularization={value}@n_clusters=2/seed-{seed}"
        for value in (1, 100.0)
        for seed in (0, 4)
    ]
    assert found[-1].settings.fit == {"keep": 0.5, "regularization": 100}
    assert found[-1].dataset.n_clusters == 2
    assert found[-1].dataset.data == "/project/raw/a.npy"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: {a: {data: a, n_cluster: 3}}", "datasets.a.n_cluster. Did you mean n_clusters"),
        ("datasets: {a: {data: a, n_clusters: 0}}", "datasets.a.n_clusters cannot be 0"),
        ("datasets: {a: {data: a, n_clusters: 2, window: {row: [0, 1]}}}", "Did you mean rows"),
        ("datasets: {../a: {data: a, n_clusters: 2}}", "cannot hold a slash"),
        ("datasets: {cache: {data: a, n_clusters: 2}}", "taken by an output"),
        ("seeds: [1]", "datasets is missing"),
        (DATASET + "seeds: [1, 1]", "Two runs would write"),
        (DATASET + DATASET, "line 2.*duplicate key"),
        (DATASET + "runs: {r: {method: egsc}}", "Did you mean egcsc"),
        (DATASET + "runs: {r: {datasets: [b]}}", "unknown dataset 'b'"),
        (
            DATASET + "runs: {r: {method: egcsc, fit: {kep: 1}}}",
            "runs.r.fit.kep. Did you mean keep",
        ),
        (DATASET + "runs: {r: {method: kmeans, graph: {n_neighbors: 3}}}", "uses no graph"),
        (DATASET + "runs: {r: {features: {patch_size: 4}}}", "use 3 or 5"),
        (DATASET + "runs: {r: {sweep: {fitt.keep: [1]}}}", "Did you mean fit"),
    ],
)
def test_a_mistake_is_named_on_one_line(text, message):
    with pytest.raises(SettingsError, match=message) as caught:
        runs(text)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "config.yaml"
    path.write_text("output: résultats\nseeds: [1]\n", encoding=encoding, newline="\r\n")
    assert read_config(path) == {"output": "résultats", "seeds": [1]}
