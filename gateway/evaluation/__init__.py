"""Measuring the engine on a model, and training its judge and screen. No Django."""
