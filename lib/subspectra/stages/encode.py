"""Each view → its code, for the method that clusters what its own completion learnt."""

from subspectra.dataset import Dataset
from subspectra.stages.complete import Completed
from subspectra.stages.reduce import Mapped


def run(ingest: Dataset, clean: Completed) -> Mapped:
    return Mapped({}, clean.codes(ingest))
