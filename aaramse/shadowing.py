"""Our top-level packages have common names, so a caller's own module can hide one."""

from importlib.util import find_spec
from pathlib import Path


def check_not_shadowed(names: tuple[str, ...] = ("gateway", "ledger", "reports", "supervisors")) -> None:
    home = Path(__file__).resolve().parent.parent
    for name in names:
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            raise ImportError(
                f"{spec.origin} hides AARAMSE's own `{name}` package: rename it, or take its folder off the path"
            )
