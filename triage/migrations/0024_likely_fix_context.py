from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("triage", "0023_patches")]

    operations = [migrations.AddField(model_name="likelyfix", name="context", field=models.JSONField(null=True))]
