"""Fits the weights that ship in `gateway/engine/data`. Needs the `evaluate` extra."""
