from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("triage", "0004_analysis_retries")]

    operations = [
        migrations.AddField(model_name="analysis", name="followed_json", field=models.JSONField(default=dict)),
    ]
