from importlib import import_module

from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "jevweb"

    def ready(self) -> None:
        # Here rather than in `__init__.py`, so that commands without Django stay quick.
        import_module("jevweb.celery")
