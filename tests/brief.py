"""Settings under which each method that trains is done in a moment, on small planted data."""

import subspectra
from subspectra.methods.registry import find_method

AUTOENCODER = {"steps": 60, "hidden": [32], "code_size": 8}
SUBSPACE = {"steps": 3, "rounds": 3}
SURE = {"epochs": 10, "hidden_size": 32, "learning_rate": 1e-2}
EMBED = {"steps": 30, "batch_size": 64}
RUC = {"refine": "ruc", "embed": EMBED, "ruc": {"epochs": 2, "steps": 12, "batch_size": 16}}

BRIEF = {
    "sure": {"fit": SURE},
    "dscnet": {"pretrain": AUTOENCODER, "fit": {"steps": 3}},
    "dasc": {"pretrain": AUTOENCODER, "fit": SUBSPACE | {"relabel_every": 2}},
    "dscdag": {"pretrain": AUTOENCODER, "fit": SUBSPACE | {"relabel_every": 2, "warm_up": 4}},
    "s2dscag": {"pretrain": AUTOENCODER, "fit": SUBSPACE | {"warm_up": 4}},
    "dec": {"pretrain": AUTOENCODER, "fit": {"steps": 20, "refresh_every": 10}},
    "ncsc": {"pretrain": AUTOENCODER, "fit": {"epochs": 2}},
    "cc": {"embed": EMBED, "fit": {"steps": 10, "batch_size": 64}},
    "spice": {"embed": EMBED, "fit": {"n_heads": 3, "head_epochs": 10, "steps": 10}},
}


def cluster(data, n_clusters, method, random_state=0, **settings):
    """As `subspectra.cluster`. A given section adds to the brief one."""
    for section, values in BRIEF.get(method, {}).items():
        settings[section] = values | settings.get(section, {})
    return subspectra.cluster(data, n_clusters, method, random_state, **settings)


def estimator(method, n_clusters, **parameters):
    brief = {
        key if section == "fit" else f"{section}_{key}": tuple(v) if isinstance(v, list) else v
        for section, values in BRIEF.get(method, {}).items()
        for key, v in values.items()
    }
    return getattr(subspectra, find_method(method).title)(n_clusters, **brief | parameters)
