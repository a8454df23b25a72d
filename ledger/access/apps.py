from importlib import import_module

from django.apps import AppConfig


class AccessConfig(AppConfig):
    name = "ledger.access"

    def ready(self) -> None:
        import_module("ledger.access.signals")
