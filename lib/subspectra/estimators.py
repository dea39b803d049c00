"""A scikit-learn estimator for each method, generated from its declaration."""

from dataclasses import field, make_dataclass, replace
from functools import cache
from math import prod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from subspectra.dataset import Dataset
from subspectra.errors import InputError
from subspectra.in_memory import Records
from subspectra.methods.deep.settings import EmbedSettings
from subspectra.methods.registry import METHODS, find_method
from subspectra.partition.nearest import labels_of
from subspectra.readers.arrays import as_dataset, with_flags
from subspectra.stages import clean, complete

SIZE_LIMITS = ("max_exact", "n_representatives")


class MethodEstimator(ClusterMixin, BaseEstimator):
    """Clusters the rows of X, without the reduction and patches that a scene would get."""

    method: ClassVar[str]
    sections: ClassVar[dict[str, list[str]]]
    n_clusters: int
    image_shape: Any
    refine: str
    device: str
    random_state: Any

    def fit(self, X: Any, y: None = None, must_link: Any = None, paired: Any = None) -> Self:
        """`X` is samples × features, or a list of those, in which a row of NaN is a missing view.

        `paired` flags the samples whose views are known to belong together. Only TMSRL takes
        `must_link` pairs.
        """
        data = with_flags(self._dataset(X, reset=True), None, paired)
        settings: dict[str, Any] = {
            section: {key: getattr(self, _parameter(section, key)) for key in keys}
            for section, keys in self.sections.items()
        }
        if not find_method(self.method).multiview:  # for those, unit length is part of the model
            settings["features"] |= {"reduction": "none", "unit_length": False}
        settings |= {"method": self.method, "n_clusters": self.n_clusters, "device": self.device}
        settings["refine"] = self.refine
        records = Records.of_run(data, settings, _seed(self.random_state), must_link=must_link)
        clusters = records["cluster"]
        self.recipe_ = records["clean"].recipe
        self.completer_ = getattr(records["clean"], "completer", None)
        self.scaling_ = records["features"].steps
        self.classifier_ = clusters.classifier
        self.notes_ = clusters.notes
        self.form_ = clusters.form
        self.details_ = clusters.details
        self.labels_ = (
            clusters.labels if len(clusters.labels) == data.n_samples else self._extend(data)
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each sample's nearest fitted sample or centre, or -1 if it has no data."""
        check_is_fitted(self)
        return self._extend(self._dataset(X, reset=False))

    def _extend(self, data: Dataset) -> np.ndarray:
        cleaned = complete.repeat(data, clean.repeat(data, self.recipe_), self.completer_)
        start = complete.starting_views(data, cleaned, find_method(self.method).completes)
        assigned = start.transformed(self.scaling_).joined(self.classifier_)
        return labels_of(assigned).astype(np.intp) - 1

    def _dataset(self, X: Any, reset: bool) -> Dataset:
        accepted = {"dtype": np.float32, "accept_sparse": "csr"}
        if isinstance(X, list | tuple) and len(X) and all(np.ndim(view) == 2 for view in X):
            views = [check_array(view, ensure_all_finite="allow-nan", **accepted) for view in X]
        else:
            views = [validate_data(self, X, reset=reset, **accepted)]
        widths = [view.shape[1] for view in views]
        if reset:
            self.view_widths_, self.n_features_in_ = widths, sum(widths)
        elif widths != self.view_widths_:
            raise InputError(
                f"The views have {widths} features, not {self.view_widths_} as fitted."
            )
        if (shape := self.image_shape) and [prod(shape)] != widths:
            raise InputError(f"image_shape is {shape}, but X has {widths} features. Correct it.")
        return replace(as_dataset(views), image_shape=shape and tuple(shape))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _parameter(section: str, key: str) -> str:
    return f"{section}_{key}" if section in {"pretrain", "embed"} else key


def _seed(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


@cache
def estimator_class(name: str) -> type[MethodEstimator]:
    method = find_method(name).suited(on_grid=False)
    defaults, models = method.resolve({}, on_grid=False), method.sections
    if method.embeds:
        defaults["embed"], models["embed"] = EmbedSettings().model_dump(), EmbedSettings
    sections = {section: list(values) for section, values in defaults.items()}
    sections["features"] = list(SIZE_LIMITS)
    parameters = {
        _parameter(section, key): (
            tuple(value) if isinstance(value := defaults[section][key], list) else value,
            models[section].model_fields[key].description,
        )
        for section in reversed(sections)
        for key in sections[section]
    } | {
        "image_shape": (None, "Height, width and perhaps channels, if each row is a picture."),
        "refine": ("none", "`ruc` retrains on the labels that look right."),
        "device": ("cpu", "Where PyTorch computes: cpu, cuda or auto."),
        "random_state": (None, "Seeds the method."),
    }
    listed = "".join(
        f"{key} : default={default!r}\n    {text}\n" for key, (default, text) in parameters.items()
    )
    generated = make_dataclass(
        method.title,
        [
            ("n_clusters", Any, field(default=8)),
            *(
                (key, Any, field(default=value, kw_only=True))
                for key, (value, _) in parameters.items()
            ),
        ],
        bases=(MethodEstimator,),
        namespace={"method": name, "sections": sections},
        eq=False,
        repr=False,
    )
    generated.__module__ = __name__
    generated.__doc__ = (
        f"{method.summary}\n\n{method.citation}\n\nParameters\n----------\n"
        f"n_clusters : default=8\n    How many clusters to find.\n{listed}"
    )
    return generated


def __getattr__(title: str) -> type[MethodEstimator]:
    for name in METHODS:
        if find_method(name).title == title:
            return estimator_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {title!r}")
