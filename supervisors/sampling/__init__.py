"""Seeded samples of turns, and the verdicts that officers and supervisors give on them."""
