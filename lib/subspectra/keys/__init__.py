"""What goes into a cache key: settings, code and input files."""

import hashlib
import json
from typing import Any


def digest(*parts: Any) -> str:
    text = json.dumps(parts, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:20]
