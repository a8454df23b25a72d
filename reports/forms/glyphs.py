"""Which characters the machine's fonts can draw.

A character with no glyph would print as an empty box, break PDF/A, and be written to the log by WeasyPrint.
"""

import re
import subprocess
from bisect import bisect_right
from functools import cache

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


def drawable(text: str) -> str:
    """Spells out what no font has, as `\\u0928`."""
    return _BEYOND_ASCII.sub(lambda found: found[0] if _has_glyph(found[0]) else ascii(found[0])[1:-1], text)


def _has_glyph(character: str) -> bool:
    edges = _edges()
    return not edges or bisect_right(edges, ord(character)) % 2 == 1


@cache
def _edges() -> list[int]:
    """Where each run of covered code points starts and stops. Empty if fontconfig will not say."""
    try:
        command = ["fc-list", "--format", "%{charset}\n"]
        listed = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    spans = (span.split("-") for span in set(listed.split()))
    edges: list[int] = []
    for start, stop in sorted((int(span[0], 16), int(span[-1], 16) + 1) for span in spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], stop)
        else:
            edges += [start, stop]
    return edges
