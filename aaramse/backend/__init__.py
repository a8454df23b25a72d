"""Django's Postgres backend, changed for what follows a crash. Django looks for it in `base`."""
