from django.apps import AppConfig


class Wiring(AppConfig):
    name = "aaramse"

    def ready(self) -> None:
        # It imports models, which are not loaded until now.
        from aaramse.wiring import wire

        wire()
