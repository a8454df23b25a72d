"""Measuring the engine on a model, and training its judge and screen. No Django.

`control`, `repair` (with `arms`), `classifiers` and `localisation` measure. `datasets` loads questions,
`replies` keeps what a model said, `run` holds a run's settings, and `figures` words the results.
"""
