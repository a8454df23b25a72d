"""The groups of people that the permission tables name."""

EVERYONE = ("admin", "officer", "engineer", "supervisor")
READERS = ("admin", "officer", "supervisor")
OFFICERS = ("admin", "officer")
ENGINEERS = ("admin", "engineer")
ADMIN = ("admin",)
SUPERVISORS = ("supervisor",)
