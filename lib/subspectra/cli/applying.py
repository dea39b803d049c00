"""`subspectra apply`: streaming new data through a saved model."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from subspectra import store
from subspectra.dataset import Dataset
from subspectra.errors import OutputError
from subspectra.export.findings import Findings
from subspectra.export.run_folder import deliver
from subspectra.manifest import check_owned, read_manifest
from subspectra.model import load_model
from subspectra.readers.load import read_dataset
from subspectra.report.backdrop import Backdrop
from subspectra.settings import DatasetSettings
from subspectra.stages import calibrate, describe


def apply_model(model_path: Path, dataset: DatasetSettings, out: Path) -> str:
    """Returns a summary for the terminal."""
    model, data = load_model(model_path), read_dataset(dataset)
    references = (
        calibrate.run(dataset.white, dataset.dark) if dataset.white or dataset.dark else None
    )
    check_owned(out)
    if "run" in read_manifest(out):
        raise OutputError(f"{out} holds a clustering, which would be lost. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".scratch-", dir=out) as scratch:
        paths = (Path(scratch) / f"{number}.zarr" for number in count())

        def keep(lazy: Dataset) -> Dataset:
            store.save(path := next(paths), lazy)
            return store.load(path)

        data, cleaned, assigned = model.label(data, references, keep)
        profiles = describe.run(data, cleaned, assigned)
        settings = dataset.model_dump(mode="json", exclude_defaults=True)
        backdrop = Backdrop.of(cleaned.physical(data), dataset.composite_nm)
        facts = {
            "model": str(model_path.absolute()),
            "method": model.method,
            "dataset_settings": settings,
        }
        deliver(out, facts, Findings.of(settings, data, cleaned, assigned, profiles, backdrop))
    unfamiliar = (
        f"{profiles.oddities.unfamiliar_share:.1%} of the samples are unlike what the model was "
        "fitted on. About 1% is usual."
    )
    written = read_manifest(out)
    return "\n".join([*written["notes"], unfamiliar, f"Labels: {out / written['files'][0]}"])
