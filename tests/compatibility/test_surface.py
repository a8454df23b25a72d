"""A program written against a release keeps working."""

from tests.compatibility.surface import surface


def test_every_name_command_flag_route_and_migration_of_the_release_is_still_there(release, database):
    promised = set((release / "surface.txt").read_text().splitlines())

    assert {line.split()[0] for line in promised} >= {"command", "migration", "python", "route", "variable"}
    assert sorted(promised - surface()) == []
