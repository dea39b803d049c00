import pytest

from project import ROOT, command, read_rows

pytestmark = pytest.mark.papers

LEAST_OA = {
    "salinas_egcsc": 0.995,
    "salinas_ekgcsc": 0.995,
    "pines_egcsc": 0.87,
    "pines_ekgcsc": 0.96,
}


def test_the_published_accuracy_is_reached_with_every_seed(shared_data, tmp_path):
    config = ROOT / "config" / "papers" / "gcsc.yaml"
    command("run", config, "--out", tmp_path, "--set", f"data_root={shared_data / 'scenes'}")
    rows = read_rows(tmp_path / "summary.csv")
    for run, least in LEAST_OA.items():
        accuracies = [float(row["oa"]) for row in rows if row["run"] == run]
        assert len(accuracies) == 3
        assert min(accuracies) >= least, run
