"""Cluster maps from hyperspectral scenes and multi-view data, without training labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subspectra.api import apply, cluster, read
    from subspectra.errors import SubspectraError
    from subspectra.metrics import score
    from subspectra.model import load_model
    from subspectra.result import Result

__all__ = ["Result", "SubspectraError", "apply", "cluster", "load_model", "read", "score"]

_HOMES = {
    "Result": "result",
    "SubspectraError": "errors",
    "load_model": "model",
    "score": "metrics",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import subspectra` loads no numerical library."""
    if name in __all__:
        return getattr(import_module(f"subspectra.{_HOMES.get(name, 'api')}"), name)
    if name[0].isupper():  # an estimator, such as EGCSC
        return getattr(import_module("subspectra.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
