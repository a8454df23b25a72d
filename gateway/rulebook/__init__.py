"""A firm's policies and evidence: drafting, approving and recording them, and what a draft would change.

Approved versions and evidence have no table. They are read from their entries, so none can differ from the log.
"""
