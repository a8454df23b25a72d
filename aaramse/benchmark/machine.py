"""What a figure was measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any


def describe() -> dict[str, Any]:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    return {
        "processor": named[1] if named else platform.machine(),
        "cores": os.cpu_count(),
        "memory_gb": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 10**9),
        "system": platform.system(),
        "python": platform.python_version(),
        "aaramse": version("aaramse"),
    }


def words(machine: dict[str, Any]) -> str:
    return "{processor}, {cores} cores, {memory_gb} GB, {system}, Python {python}".format(**machine)
