"""Refusals grouped by trigger and topic, and the actions that a firm takes on them."""
