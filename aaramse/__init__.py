"""Wiring: settings, URLs, the Celery app, the command line, embedded services and the demo."""
