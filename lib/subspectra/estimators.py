"""A scikit-learn estimator for each method, generated from its declaration."""

from dataclasses import field, make_dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from subspectra.dataset import Dataset
from subspectra.errors import InputError
from subspectra.in_memory import Records
from subspectra.methods.registry import METHODS, find_method
from subspectra.partition.nearest import labels_of
from subspectra.readers.arrays import as_dataset

SIZE_LIMITS = ("max_exact", "n_representatives")


class MethodEstimator(ClusterMixin, BaseEstimator):
    """Clusters the rows of X, without the reduction and patches that a scene would get."""

    method: ClassVar[str]
    sections: ClassVar[dict[str, list[str]]]
    n_clusters: int
    device: str
    random_state: Any

    def fit(self, X: Any, y: None = None, must_link: Any = None) -> Self:
        """`X` is samples × features, or a list of those. Only TMSRL takes `must_link` pairs."""
        data = self._dataset(X, reset=True)
        settings: dict[str, Any] = {
            section: {name: getattr(self, name) for name in names}
            for section, names in self.sections.items()
        }
        if not find_method(self.method).multiview:  # for those, unit length is part of the model
            settings["features"] |= {"reduction": "none", "unit_length": False}
        settings |= {"method": self.method, "n_clusters": self.n_clusters, "device": self.device}
        records = Records.of_run(data, settings, _seed(self.random_state), must_link=must_link)
        clusters = records["cluster"]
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
        """The cluster of each sample's nearest fitted sample or centre."""
        check_is_fitted(self)
        return self._extend(self._dataset(X, reset=False))

    def _extend(self, data: Dataset) -> np.ndarray:
        return (
            labels_of(data.transformed(self.scaling_).joined(self.classifier_)).astype(np.intp) - 1
        )

    def _dataset(self, X: Any, reset: bool) -> Dataset:
        accepted = {"dtype": np.float32, "accept_sparse": "csr"}
        if isinstance(X, list | tuple) and len(X) and all(np.ndim(view) == 2 for view in X):
            views = [check_array(view, **accepted) for view in X]
        else:
            views = [validate_data(self, X, reset=reset, **accepted)]
        widths = [view.shape[1] for view in views]
        if reset:
            self.view_widths_, self.n_features_in_ = widths, sum(widths)
        elif widths != self.view_widths_:
            raise InputError(
                f"The views have {widths} features, not {self.view_widths_} as fitted."
            )
        return as_dataset(views)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _seed(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


@cache
def estimator_class(name: str) -> type[MethodEstimator]:
    method = find_method(name).suited(on_grid=False)
    defaults = method.resolve({}, on_grid=False)
    sections = {section: list(values) for section, values in defaults.items()}
    sections["features"] = list(SIZE_LIMITS)
    parameters = {
        key: (defaults[section][key], method.sections[section].model_fields[key].description)
        for section in reversed(sections)
        for key in sections[section]
    } | {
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
