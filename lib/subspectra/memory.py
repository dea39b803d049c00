"""How much memory this process has held."""

import re
import resource
import sys
from contextlib import suppress
from pathlib import Path


def peak_mb() -> float:
    with suppress(OSError):  # Linux's `getrusage` would count the parent's memory too
        if found := re.search(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes()):
            return int(found[1]) * 1024 / 1e6
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def forget_peak() -> None:
    """Start measuring anew, where the system allows it."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
