"""The methods that exist. Adding one takes its own module and a line here."""

from pkgutil import resolve_name

from subspectra.errors import SettingsError
from subspectra.methods.declaration import Method
from subspectra.strict import suggestion

DEFAULT_METHOD = "auto"

METHODS = {
    "auto": "subspectra.methods.auto:AUTO",
    "kmeans": "subspectra.methods.baselines:KMEANS",
    "spectral": "subspectra.methods.baselines:SPECTRAL",
    "egcsc": "subspectra.methods.gcsc:EGCSC",
    "ekgcsc": "subspectra.methods.gcsc:EKGCSC",
    "ltmsc": "subspectra.methods.multiview:LTMSC",
    "tmsrl": "subspectra.methods.multiview:TMSRL",
    "lmsc": "subspectra.methods.multiview:LMSC",
    "glmsc": "subspectra.methods.multiview:GLMSC",
    "csmsc": "subspectra.methods.multiview:CSMSC",
    "sure": "subspectra.methods.sure:SURE",
    "dscnet": "subspectra.methods.deep:DSCNET",
    "dasc": "subspectra.methods.deep:DASC",
    "dscdag": "subspectra.methods.deep:DSCDAG",
    "s2dscag": "subspectra.methods.deep:S2DSCAG",
    "dec": "subspectra.methods.deep:DEC",
    "ncsc": "subspectra.methods.deep:NCSC",
    "cc": "subspectra.methods.deep:CC",
    "spice": "subspectra.methods.deep:SPICE",
}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise SettingsError(f"Unknown method {name!r}. {suggestion(name, METHODS)}")
    return resolve_name(METHODS[name])
