import numpy as np
import torch
from sklearn.neighbors import kneighbors_graph

from subspectra.graphs.neighbours import knn_graph


def test_graphs_match_scikit_learn_far_from_the_origin(monkeypatch):
    monkeypatch.setattr("subspectra.tensors.PIECE_ENTRIES", 1)
    samples = (np.random.default_rng(0).normal(size=(200, 5)) + 5000).astype(np.float32)
    chosen = kneighbors_graph(samples.astype(float), 7, include_self=True).toarray()
    assert (knn_graph(torch.tensor(samples), 7, True).toarray() == chosen * chosen.T).all()
    assert (knn_graph(torch.tensor(samples), 7, False).toarray() == (chosen + chosen.T) / 2).all()


def test_duplicates_keep_their_own_edge():
    assert (knn_graph(torch.ones(50, 3), 4, mutual=True).diagonal() == 1).all()
