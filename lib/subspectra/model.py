"""A saved model: the chain of learnt steps, which labels new data as it did the fitted data."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from subspectra.blocks import Step
from subspectra.cleaning.calibration import References
from subspectra.completion.completer import Completer
from subspectra.dataset import Dataset
from subspectra.errors import InputError, OutputError
from subspectra.record import Record
from subspectra.review.typicality import Typicality
from subspectra.stages import clean, complete
from subspectra.stages.assign import Assigned

FORMAT_VERSION = 2
VERSION_KEY = "subspectra_model_format"


class Model(Record):
    method: str
    recipe: clean.Recipe
    features: dict[str, tuple[Step, ...]]  # for each view
    classifier: tuple[Step, ...]
    filters: tuple[Step, ...]
    typicality: Typicality
    completer: Completer | None = None
    on_codes: bool = False  # the features start from the completer's codes

    @classmethod
    def of(cls, method: str, record: Callable[[str], Any]) -> "Model":
        """`record` gives a stage's record, or None if the run does not have that stage."""
        recipe, assign, tidy = record("clean").recipe, record("assign"), record("tidy")
        stages = [found for stage in ("reduce", "smooth", "features") if (found := record(stage))]
        features = {
            view: tuple(step for stage in stages for step in stage.steps.get(view, ()))
            for view in recipe.bands
        }
        filters, (typicality,) = tidy.steps if tidy else (), record("distance").steps
        completer = getattr(record("clean"), "completer", None)
        on_codes = record("encode") is not None
        return cls(method, recipe, features, assign.steps, filters, typicality, completer, on_codes)

    def label(
        self, data: Dataset, references: References | None, keep: Callable[[Dataset], Dataset]
    ) -> tuple[Dataset, clean.Cleaned, Assigned]:
        """The data under the model's view names, its cleaning, and its assignment.

        `references` replace those of the fitted scan. `keep` computes and holds a lazy dataset.
        """
        self._check(data, references)
        data = replace(data, views=dict(zip(self.recipe.bands, data.views.values(), strict=True)))
        recipe = replace(self.recipe, references=references or self.recipe.references)
        cleaned = complete.repeat(data, clean.repeat(data, recipe), self.completer)
        spectra = cleaned.applied_to(data)
        start = complete.starting_views(data, cleaned, self.on_codes)
        assigned = keep(start.transformed(self.features).joined(self.classifier))
        if self.filters:
            assigned = keep(assigned.joined(self.filters))
        judged = keep(self.typicality.applied_to(spectra, assigned))
        return data, cleaned, Assigned((), judged, self.typicality.legend)

    def _check(self, data: Dataset, references: References | None) -> None:
        if len(data.views) != len(self.recipe.bands):
            raise InputError(
                f"The model needs {len(self.recipe.bands)} views ({', '.join(self.recipe.bands)}), "
                f"and {data.title} has {len(data.views)}. Give the same views, in that order."
            )
        chains = (*self.features.values(), self.filters)
        if not data.grids and any(step.halo for chain in chains for step in chain):
            raise InputError(
                f"The model looks at each pixel's surroundings, and {data.title} is no scene. "
                "Give a scene, or fit the model with smoothing: 0."
            )
        if references and not self.recipe.references:
            raise InputError("The model was fitted on uncalibrated data. Remove white and dark.")

    def save(self, path: Path | str) -> None:
        from subspectra import store

        if Path(path).exists() and not _format_of(Path(path)):
            raise OutputError(f"{path} exists and is not a model. Choose another name.")
        with store.publishing(Path(path)) as group:
            store.write(group, self)
            group.attrs[VERSION_KEY] = FORMAT_VERSION


def load_model(path: Path | str) -> Model:
    """Open a `model.zarr`, or the folder of results that holds one."""
    from subspectra import store

    path = Path(path) / "model.zarr" if (Path(path) / "model.zarr").is_dir() else Path(path)
    if not (version := _format_of(path)):
        raise InputError(f"{path} is not a Subspectra model. Give the path of a model.zarr folder.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has model format {version}, which is newer. Upgrade Subspectra.")
    try:
        return store.load(path)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"The model {path} is damaged ({error}). Copy it again, whole.") from None


def _format_of(path: Path) -> int | None:
    from subspectra import store

    try:
        return store.attributes(path).get(VERSION_KEY)
    except (OSError, ValueError):
        return None
