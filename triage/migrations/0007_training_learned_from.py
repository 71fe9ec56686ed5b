from typing import Any

from django.db import migrations, models


def fill_learned_from(apps: Any, schema_editor: Any) -> None:
    """Read from the log which category each item had when the model in use learned it."""
    for training in apps.get_model("triage", "Training").objects.filter(weights__isnull=False):
        log = apps.get_model("triage", "Decision").objects.filter(field="category", created_at__lte=training.created_at)
        standing = log.exclude(undone_by__created_at__lte=training.created_at).order_by("created_at", "id")
        categories = {str(item_id): category for item_id, category in standing.values_list("item", "value")}
        # An empty category never stands, so a decision that was undone during the training outdates the model.
        training.learned_from = {item_id: categories.get(item_id) or "" for item_id in training.held_out}
        training.save(update_fields=["learned_from"])


class Migration(migrations.Migration):
    dependencies = [("triage", "0006_account_access")]

    operations = [
        migrations.AddField(model_name="training", name="learned_from", field=models.JSONField(default=dict)),
        migrations.AddField(model_name="training", name="left_out", field=models.TextField(blank=True)),
        migrations.AddField(model_name="training", name="retired_because", field=models.TextField(blank=True)),
        migrations.RunPython(fill_learned_from, migrations.RunPython.noop),
    ]
