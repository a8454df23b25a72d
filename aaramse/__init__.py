"""Wiring: settings, URLs, the Celery app, the command line, embedded services and the demo.

The names in `__all__` are the public Python API. They load on first use, and import no Django.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aaramse.library import Gateway, GatewayConfig, LogError, ModelError, Result

__all__ = ["Gateway", "GatewayConfig", "LogError", "ModelError", "Result"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'aaramse' has no attribute {name!r}")
    import_module("aaramse.shadowing").check_not_shadowed(("gateway", "ledger"))
    return getattr(import_module("aaramse.library"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
