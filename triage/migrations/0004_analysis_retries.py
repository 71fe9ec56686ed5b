from django.apps.registry import Apps
from django.db import migrations, models


def retry_failed_analyses(apps: Apps, schema_editor: object) -> None:
    failed = apps.get_model("triage", "Analysis").objects.exclude(error="")
    failed.update(failures=1, retry_at=models.F("analyzed_at"))


class Migration(migrations.Migration):
    dependencies = [("triage", "0003_repository_private")]

    operations = [
        migrations.AddField(model_name="analysis", name="failures", field=models.IntegerField(default=0)),
        migrations.AddField(
            model_name="analysis", name="retry_at", field=models.DateTimeField(db_index=True, null=True)
        ),
        migrations.RunPython(retry_failed_analyses, migrations.RunPython.noop),
    ]
