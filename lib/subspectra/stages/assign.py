"""A label and a confidence for every sample."""

from subspectra.dataset import Dataset
from subspectra.stages.clean import Cleaned
from subspectra.stages.cluster import Clusters
from subspectra.stages.features import Features
from subspectra.stages.reduce import Reduced, reduced_data


def run(
    ingest: Dataset,
    clean: Cleaned,
    features: Features,
    cluster: Clusters,
    reduce: Reduced | None = None,
) -> Dataset:
    """The result has one view, whose columns are LABEL and CONFIDENCE."""
    data = features.applied_to(reduced_data(ingest, clean, reduce))
    return data.joined(cluster.classifier)
