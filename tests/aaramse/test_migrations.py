from io import StringIO

from django.core.management import call_command


def test_every_change_to_a_model_has_its_migration(database):
    call_command("makemigrations", dry_run=True, stdout=(said := StringIO()))

    assert said.getvalue().strip() == "No changes detected"
