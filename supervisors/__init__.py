"""People at work: cases and their API, and every HTML view."""
