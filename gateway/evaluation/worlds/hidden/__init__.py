"""What no system sees. It shares no code with the adviser, and import-linter holds it to that.

`generator` draws a `world`, `episodes` draws questions for each slice, `knowledge` works out what the filings
at a cutoff allow, and `gold` marks an episode from both.
"""
