import numpy as np
import pytest
import torch

from planted import subspaces
from subspectra.partition.coefficients import cosine_affinity, keep_largest, refined_directions


def plain_keep(rows, keep):
    kept = np.zeros_like(rows)
    for row, target in zip(rows, kept, strict=True):
        order = np.argsort(-np.abs(row))
        count = np.argmax(np.cumsum(np.abs(row[order])) > keep * np.abs(row).sum()) + 1
        target[order[:count]] = row[order[:count]]
    return kept


@pytest.mark.parametrize("keep", [0.04, 0.4, 0.8])
def test_the_fewest_largest_entries_are_kept(keep):
    rows = np.random.default_rng(0).normal(size=(90, 90))
    found = torch.tensor(rows)
    keep_largest(found, keep)
    assert (found.numpy() == plain_keep(rows, keep)).all()


@pytest.mark.parametrize("n_each", [30, 200], ids=["dense solver", "Krylov"])
def test_the_affinity_matches_the_plain_recipe(n_each):
    samples = subspaces(n_each)[0].astype(float)
    coefficients = samples @ np.linalg.solve(samples.T @ samples + np.eye(30), samples.T)
    kept = plain_keep(coefficients, 0.8)
    vectors, singular, _ = np.linalg.svd((kept + kept.T) / 2)
    rows = vectors[:, :25] * np.sqrt(singular[:25])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    expected = (rows @ rows.T).clip(0) ** 18

    rng = np.random.default_rng(0)
    directions = refined_directions(torch.tensor(coefficients).float(), 0.8, 25, rng)
    found = cosine_affinity(directions, 18).toarray()
    assert np.linalg.norm(found - expected) / np.linalg.norm(expected) < 0.01
