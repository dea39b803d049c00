"""RUC on corrupted labels, and DEC's speed beside ClustPy's. FOLDER holds images/.

python benchmarks/deep.py FOLDER ruc [--device cuda]
python benchmarks/deep.py FOLDER dec      # needs `pip install clustpy`
"""

import argparse
import time
from pathlib import Path

import numpy as np

import subspectra
from subspectra.dataset import Dataset, through
from subspectra.in_memory import Records
from subspectra.methods.deep.ruc import refine
from subspectra.readers.options import DataOptions
from subspectra.readers.truth import read_truth

N_CLUSTERS, BATCH_SIZE, EPOCHS = 10, 256, 20


def usps(root: Path) -> tuple[Dataset, np.ndarray]:
    data, truth = (
        [f"{root}/images/usps.h5::{part}/{name}" for part in ("train", "test")]
        for name in ("data", "target")
    )
    classes = read_truth(DataOptions(data=data, truth=truth)).labels - 1
    return subspectra.read(data, image_shape=(16, 16)), classes


def ruc(data: Dataset, classes: np.ndarray, device: str) -> None:
    for seed in range(3):
        started, rng = time.perf_counter(), np.random.default_rng(seed)
        wrong = rng.permutation(len(classes)) < 0.2 * len(classes)
        labels = (classes + wrong * rng.integers(1, N_CLUSTERS, len(classes))) % N_CLUSTERS
        settings = {"method": "cc", "n_clusters": N_CLUSTERS, "device": device}
        records = Records.of_run(data, settings, seed)
        problem = records["features"].problem(N_CLUSTERS, seed, device, pretrained=records["embed"])
        found = through(refine(problem, labels, None).metric, problem.samples).argmax(axis=1)
        error, taken = np.mean(found != classes), time.perf_counter() - started
        print(f"seed {seed}: error {wrong.mean():.3f} before, {error:.3f} after, {taken:.0f} s")


def dec(data: Dataset, classes: np.ndarray, device: str) -> None:
    """The same layers and batches, and as many epochs of each phase, with no early stop."""
    import torch
    from clustpy.deep import DEC

    samples = np.asarray(data.first.values, np.float32)
    per_epoch = -(-len(samples) // BATCH_SIZE)
    steps = {"pretrain_steps": EPOCHS * per_epoch, "steps": EPOCHS * per_epoch}
    ours = {"refresh_every": per_epoch, "tolerance": 0, "image_shape": (16, 16), **steps}
    epochs = {"pretrain_epochs": EPOCHS, "clustering_epochs": EPOCHS}
    in_float32 = {"mixed_precision": False, "pretrain_mixed_precision": False}
    subspectra.DEC(2, pretrain_steps=1, steps=1, device=device).fit(samples[:50])  # imports
    models = {
        "ClustPy": DEC(N_CLUSTERS, batch_size=BATCH_SIZE, device=torch.device(device), **epochs),
        "ours": subspectra.DEC(N_CLUSTERS, device=device, **ours),
        "ours in float32": subspectra.DEC(N_CLUSTERS, device=device, **ours, **in_float32),
    }
    for name, model in models.items():
        started = time.perf_counter()
        labels = model.set_params(random_state=0).fit(samples).labels_
        taken = time.perf_counter() - started
        print(f"{name}: {taken:.1f} s, accuracy {subspectra.score(classes, labels).oa:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=["ruc", "dec"])
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    {"ruc": ruc, "dec": dec}[given.part](*usps(given.folder), given.device)
