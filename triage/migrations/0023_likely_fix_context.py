from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("triage", "0022_topics")]

    operations = [migrations.AddField(model_name="likelyfix", name="context", field=models.JSONField(null=True))]
