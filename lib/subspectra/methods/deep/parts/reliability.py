"""Which labels to trust: those that are sure, and those that a sample's neighbours share."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from subspectra.graphs.neighbours import nearest_neighbours
from subspectra.methods.deep.parts.heads import one_hot

SURE = 0.99
N_VOTERS = 100
FALLBACK_SHARE = 0.1


def neighbour_votes(features: Tensor, labels: Tensor, n_clusters: int) -> Tensor:
    """Samples × clusters: the share of each among the nearest samples by cosine, itself too."""
    count = min(N_VOTERS, max(len(labels) // (2 * n_clusters), 1))
    voters = torch.tensor(nearest_neighbours(normalize(features, dim=1), count)).to(labels.device)
    hot = one_hot(labels, n_clusters)
    return sum((hot[column] for column in voters.T), torch.zeros_like(hot)) / count


def with_every_cluster(trusted: Tensor, merit: Tensor, labels: Tensor) -> Tensor:
    """A cluster of which too few pass keeps its best members, or training would lose it."""
    trusted = trusted.clone()
    for cluster in labels.unique():
        members = (labels == cluster).nonzero()[:, 0]
        least = max(round(FALLBACK_SHARE * len(members)), 1)
        if trusted[members].sum() < least:
            trusted[members[merit[members].topk(least).indices]] = True
    return trusted
