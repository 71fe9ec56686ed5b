from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Q
from django.utils import timezone


def reread_threads(apps: Apps, schema_editor: object) -> None:
    """Have the next pass read what the first release left out: hidden comments, required checks and reopenings."""
    lists = ["open_issues", "open_pulls", "closed_issues", "closed_pulls"]
    walks = apps.get_model("triage", "Walk").objects.filter(name__in=lists)
    walks.update(active=True, started_at=timezone.now(), cursor="", unfinished=[], read=0)

    at_stake = (
        Q(item__status_source="person") | Q(item__snoozed_until__isnull=False) | Q(item__reopened_at__isnull=False)
    )
    apps.get_model("triage", "Sighting").objects.filter(at_stake, item__state="open").update(maybe_reopened=True)


class Migration(migrations.Migration):
    dependencies = [("triage", "0008_reported_events")]

    operations = [
        migrations.AddField("sighting", "maybe_reopened", models.BooleanField(default=False)),
        migrations.AddField("sighting", "unknown_mergeable", models.IntegerField(default=0)),
        migrations.RunPython(reread_threads, migrations.RunPython.noop),
    ]
