import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0001_initial"),
        ("ledger", "0002_guards"),
    ]

    operations = [
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                (
                    "firm",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="access.firm",
                    ),
                ),
                ("size", models.BigIntegerField(default=0)),
                ("signed_size", models.BigIntegerField(default=0)),
                ("checkpoint", models.TextField(default="")),
                ("checked_at", models.DateTimeField(null=True)),
                ("full_pass_at", models.DateTimeField(null=True)),
                ("findings", models.JSONField(default=list)),
                ("mailed", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Timestamp",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "firm_id", "index", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "firm",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="access.firm",
                    ),
                ),
                ("index", models.BigIntegerField()),
                ("checkpoint", models.TextField()),
                ("response", models.BinaryField()),
                ("time", models.DateTimeField()),
                ("received_at", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="checkpoint",
            index=models.Index(fields=["firm", "size"], name="checkpoint_by_size"),
        ),
        migrations.RunSQL(
            "CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_timestamp "
            "FOR EACH STATEMENT EXECUTE FUNCTION aaramse_refuse()"
        ),
    ]
