"""The engineer's screens: the list of assistants, and each one's overview, certificates, settings and keys."""
