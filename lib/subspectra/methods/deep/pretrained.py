"""A network that one stage trained, for others to start from."""

from typing import Any

import numpy as np

from subspectra.record import Record


class Pretrained(Record):
    settings: dict[str, Any]
    weights: dict[str, np.ndarray]
    history: dict[str, Any]
