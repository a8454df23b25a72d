"""Filters and tags for the screens."""
