from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("replies", "0001_initial")]

    operations = [migrations.AddField("reply", "delivered_index", models.BigIntegerField(null=True))]
