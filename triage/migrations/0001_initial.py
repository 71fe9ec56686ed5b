import uuid

import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import triage.models.digests


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("holder", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("remaining", models.IntegerField(null=True)),
                ("limit", models.IntegerField(null=True)),
                ("resets_at", models.DateTimeField(null=True)),
                ("paused_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("kind", models.CharField(max_length=5)),
                ("state", models.CharField(max_length=6)),
                ("title", models.TextField()),
                ("author", models.TextField(blank=True)),
                ("created_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(null=True)),
                ("reopened_at", models.DateTimeField(null=True)),
                ("gone", models.CharField(blank=True, max_length=11)),
                ("analysis_due_at", models.DateTimeField(null=True)),
                ("analysis_state", models.CharField(default="pending", max_length=7)),
                ("category", models.CharField(blank=True, max_length=20)),
                ("category_source", models.CharField(default="model", max_length=6)),
                ("confidence", models.FloatField(null=True)),
                ("doubtful", models.BooleanField(default=False)),
                ("status", models.CharField(max_length=20)),
                ("status_source", models.CharField(default="rules", max_length=6)),
                ("status_reason", models.TextField()),
                ("turn", models.CharField(max_length=20)),
                ("waiting_since", models.DateTimeField(null=True)),
                ("first_response_at", models.DateTimeField(null=True)),
                ("response", models.CharField(default="none", max_length=7)),
                ("priority", models.CharField(blank=True, max_length=6)),
                ("assignees", models.JSONField(default=list)),
                ("snoozed_until", models.DateTimeField(null=True)),
                ("fixes", models.JSONField(default=list)),
                ("fixed_by", models.JSONField(default=list)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "duplicate_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="duplicates",
                        to="triage.item",
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="backports",
                        to="triage.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Repository",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source_name", models.CharField(max_length=200, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("github_id", models.BigIntegerField(null=True, unique=True)),
                ("aliases", models.JSONField(default=list)),
                ("project", models.TextField()),
                ("active", models.BooleanField(default=True)),
                ("analysis_stamp", models.CharField(blank=True, max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("guid", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("event", models.CharField(max_length=100)),
                ("received_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="MirrorState",
            fields=[
                ("repo", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("tip", models.CharField(max_length=64)),
                ("docs_stamp", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("text", models.TextField()),
                ("published_url", models.TextField(blank=True)),
                ("changed_commit", models.CharField(blank=True, max_length=64)),
                ("changed_subject", models.TextField(blank=True)),
                ("changed_by", models.TextField(blank=True)),
                ("changed_at", models.DateTimeField(null=True)),
                ("ask", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Training",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("base", models.CharField(max_length=40)),
                ("stamp", models.CharField(max_length=64)),
                ("version", models.CharField(max_length=40)),
                ("decisions", models.IntegerField()),
                ("right_before", models.IntegerField()),
                ("right_after", models.IntegerField()),
                ("objection", models.TextField(blank=True)),
                ("weights", models.BinaryField(null=True)),
                ("held_out", models.JSONField(default=dict)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                ("github_login", models.CharField(blank=True, max_length=100)),
                ("github_id", models.BigIntegerField(null=True, unique=True)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="analysis",
                        serialize=False,
                        to="triage.item",
                    ),
                ),
                ("label_json", models.JSONField(null=True)),
                ("locations_json", models.JSONField(default=list)),
                ("text_fix_json", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("lacked_git", models.BooleanField(db_index=True, default=False)),
                ("analyzed_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Facts",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="facts",
                        serialize=False,
                        to="triage.item",
                    ),
                ),
                ("thread", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="sighting",
                        serialize=False,
                        to="triage.item",
                    ),
                ),
                ("read_at", models.DateTimeField()),
                ("lacking", models.BooleanField(default=False)),
                ("moved_to", models.CharField(blank=True, max_length=220)),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="owner",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("handle", models.CharField(db_index=True, max_length=150)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="triage.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("project", models.TextField(db_index=True)),
                ("held_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="calls", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Collection",
            fields=[
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="collection",
                        serialize=False,
                        to="triage.repository",
                    ),
                ),
                ("node_id", models.CharField(blank=True, max_length=100)),
                ("resting", models.BooleanField(default=True)),
                ("current_at", models.DateTimeField(null=True)),
                ("note", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="ReleaseLine",
            fields=[
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="release_line",
                        serialize=False,
                        to="triage.repository",
                    ),
                ),
                ("tags_json", models.JSONField(default=list)),
                ("branches", models.JSONField(default=list)),
                ("stamp", models.CharField(max_length=64)),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="repository",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to="triage.repository",
            ),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("field", models.CharField(db_index=True, max_length=20)),
                ("value", models.JSONField(null=True)),
                ("was", models.JSONField(null=True)),
                ("model_category", models.CharField(blank=True, max_length=20)),
                ("batch", models.UUIDField(db_index=True, default=uuid.uuid4)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="decisions", to="triage.item"
                    ),
                ),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undone_by",
                        to="triage.decision",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="FixLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issue_number", models.IntegerField(db_index=True)),
                ("pull_number", models.IntegerField(db_index=True)),
                ("partial", models.BooleanField()),
                (
                    "claimed_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="claims", to="triage.item"
                    ),
                ),
                (
                    "issue_repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.repository",
                    ),
                ),
                (
                    "pull_repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.repository",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Hint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="hints", to="triage.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=30)),
                ("key", models.CharField(blank=True, max_length=200)),
                ("due_at", models.DateTimeField(null=True)),
                ("background", models.BooleanField(default=False)),
                ("lease", models.UUIDField(null=True)),
                ("leased_until", models.DateTimeField(null=True)),
                ("progress", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                ("failures", models.IntegerField(default=0)),
                ("tried_at", models.DateTimeField(null=True)),
                ("succeeded_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("name", "key"), name="job_key")],
            },
        ),
        migrations.CreateModel(
            name="MissingBackport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("branch", models.TextField()),
                ("merged_at", models.DateTimeField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="missing_backports", to="triage.item"
                    ),
                ),
                (
                    "open_pick",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="triage.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Place",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rank", models.IntegerField()),
                ("source", models.CharField(default="model", max_length=6)),
                ("repo", models.CharField(max_length=200)),
                ("path", models.TextField()),
                ("commit", models.CharField(max_length=64, null=True)),
                ("section", models.TextField(null=True)),
                ("anchor", models.TextField(null=True)),
                ("start_line", models.IntegerField(null=True)),
                ("end_line", models.IntegerField(null=True)),
                ("reason", models.TextField()),
                ("quotes", models.JSONField(default=list)),
                ("weak", models.BooleanField(default=False)),
                ("passage_key", models.CharField(blank=True, max_length=32)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="places",
                        to="triage.item",
                    ),
                ),
            ],
            options={
                "ordering": ["rank"],
            },
        ),
        migrations.CreateModel(
            name="SavedView",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                ("query", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="views", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Section",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("repo", models.CharField(max_length=200)),
                ("commit", models.CharField(max_length=64)),
                ("path", models.TextField()),
                ("heading", models.TextField()),
                ("anchor", models.TextField(blank=True)),
                ("start_line", models.IntegerField()),
                ("end_line", models.IntegerField()),
            ],
            options={
                "indexes": [models.Index(fields=["repo", "path", "start_line"], name="section_place")],
            },
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("address", models.CharField(max_length=254)),
                ("projects", models.JSONField(default=list)),
                ("categories", models.JSONField(default=list)),
                ("paths", models.JSONField(default=list)),
                ("weekday", models.CharField(default="monday", max_length=9)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "unsubscribe_secret",
                    models.CharField(default=triage.models.digests.new_secret, max_length=32, unique=True),
                ),
                (
                    "confirm_secret",
                    models.CharField(default=triage.models.digests.new_secret, max_length=32, unique=True),
                ),
                ("confirmed_at", models.DateTimeField(null=True)),
                ("asked_at", models.DateTimeField(null=True)),
                ("asks", models.IntegerField(default=0)),
                ("asks_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(blank=True)),
                (
                    "user",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subscription",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("leased_until", models.DateTimeField(null=True)),
                ("outcome", models.CharField(default="pending", max_length=7)),
                ("written_at", models.DateTimeField(null=True)),
                ("read_until", models.JSONField(default=dict)),
                ("subject", models.TextField(blank=True)),
                ("contents", models.JSONField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="digests",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "subscription",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="digests",
                        to="triage.subscription",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("hash", models.CharField(max_length=64, unique=True)),
                ("hint", models.CharField(max_length=4)),
                ("read_only", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Walk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("active", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("since", models.DateTimeField(null=True)),
                ("next_since", models.DateTimeField(null=True)),
                ("cursor", models.TextField(null=True)),
                ("wanted", models.JSONField(default=list)),
                ("unfinished", models.JSONField(default=list)),
                ("missing", models.JSONField(default=list)),
                ("read", models.IntegerField(default=0)),
                ("total", models.IntegerField(null=True)),
                ("surplus", models.IntegerField(default=0)),
                ("size", models.FloatField(default=100)),
                ("stumbled", models.BooleanField(default=False)),
                ("sees_teams", models.BooleanField(default=True)),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="walks",
                        to="triage.repository",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Write",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("target", models.CharField(max_length=8)),
                ("value", models.TextField()),
                ("adds", models.BooleanField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("done", "Done"),
                            ("dry_run", "Dry Run"),
                            ("skipped", "Skipped"),
                            ("failed", "Failed"),
                        ],
                        max_length=7,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="writes", to="triage.decision"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="writes", to="triage.item"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="Shipment",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="shipment",
                        serialize=False,
                        to="triage.item",
                    ),
                ),
                ("tag", models.TextField(blank=True)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="triage.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WrittenUpTo",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="written_up_to",
                        serialize=False,
                        to="triage.item",
                    ),
                ),
                ("settings_stamp", models.CharField(max_length=64)),
                (
                    "decision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="triage.decision",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                fields=[
                    "state",
                    "category",
                    "status",
                    "repository",
                    "kind",
                    "turn",
                    "priority",
                    "doubtful",
                    "gone",
                    "snoozed_until",
                    "original",
                    "analysis_state",
                    "created_at",
                    "updated_at",
                    "waiting_since",
                    "id",
                ],
                name="item_facets",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["waiting_since", "id"], name="item_waiting"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["created_at"], name="item_created"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["updated_at"], name="item_updated"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["closed_at"], name="item_closed"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["changed_at"], name="item_changed"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("original__isnull", False)), fields=["original"], name="item_original"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("analysis_due_at__isnull", False)), fields=["repository"], name="item_due"
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("repository", "number"), name="item_key"),
        ),
        migrations.AddIndex(
            model_name="place",
            index=models.Index(fields=["item", "weak", "repo", "path"], name="place_item"),
        ),
        migrations.AddIndex(
            model_name="place",
            index=models.Index(
                fields=["path", "repo", "weak", "item"],
                name="place_path",
                opclasses=["text_pattern_ops", "text_ops", "bool_ops", "int8_ops"],
            ),
        ),
        migrations.AddIndex(
            model_name="place",
            index=models.Index(
                django.db.models.functions.text.Length("section"),
                models.F("path"),
                models.F("repo"),
                name="place_section",
            ),
        ),
        migrations.AddConstraint(
            model_name="savedview",
            constraint=models.UniqueConstraint(fields=("user", "name"), name="view_name"),
        ),
        migrations.AddConstraint(
            model_name="subscription",
            constraint=models.UniqueConstraint(
                condition=models.Q(("user", None)), fields=("address",), name="list_address"
            ),
        ),
        migrations.AddConstraint(
            model_name="digest",
            constraint=models.UniqueConstraint(fields=("subscription", "due_at"), name="digest_week"),
        ),
        migrations.AddConstraint(
            model_name="walk",
            constraint=models.UniqueConstraint(fields=("repository", "name"), name="walk_key"),
        ),
    ]
