"""Make the database that `benchmarks.pages` reads: a synced folder's threads many times over, and a team's work.

    python -m benchmarks.large_database NEW_FOLDER --synced DATA_FOLDER [--copies 20]
    DATABASE_URL=postgres://... python -m benchmarks.large_database NEW_FOLDER      # then, into an empty PostgreSQL

Every row that belongs to an item is copied with it, and so are the defects and the commits without a pull request.
The docs stay as they are. The items' dates are moved so that the last activity is now.
"""

import argparse
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import django
from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.utils import timezone

NUMBERS_APART = 1_000_000  # a copy of #7 is #1000007, then #2000007
NUMBERS = {"number", "issue_number", "pull_number"}
NOT_COPIED = {"ProposedTopic_items", "StoredFingerprint", "MatchRequest"}  # limited in number, or read by no page
ALSO_COPIED = {"DirectCommit"}
DRY_RUN = 'write_back = { mode = "dry_run", replies = true, pull_requests = true }'


def set_up_django(folder: Path) -> None:
    os.environ |= {"TRIAGE_DATA_DIR": str(folder), "TRIAGE_SOURCES": str(folder / "sources.toml")}
    os.environ["DJANGO_SETTINGS_MODULE"] = "triage.settings"
    django.setup()


def tables() -> list[type[models.Model]]:
    return list(apps.get_app_config("triage").get_models(include_auto_created=True))


def belongs_to_items(model: type[models.Model]) -> bool:
    parents = {field.related_model for field in model._meta.concrete_fields if field.is_relation} - {model}
    return model.__name__ == "Item" or any(map(belongs_to_items, parents))


def multiply(copies: int) -> None:
    copied = [each for each in tables() if belongs_to_items(each) or each.__name__ in ALSO_COPIED]
    copied = [each for each in copied if each.__name__ not in NOT_COPIED and each.objects.exists()]
    last_key = {model: model.objects.aggregate(last=models.Max("pk"))["last"] for model in copied}
    item = apps.get_model("triage.Item")

    def value(field: models.Field, copy: int) -> str:
        column = connection.ops.quote_name(field.column)
        while field.is_relation:
            field = field.target_field
        if field.primary_key and field.model in last_key:
            return f"{column} + {copy * last_key[field.model]}"
        if isinstance(field, models.UUIDField):
            return f"'{copy:04x}' || substr({column}, 5)"
        return f"{column} + {copy * NUMBERS_APART}" if field.name in NUMBERS else column

    with transaction.atomic(), connection.cursor() as cursor:
        for copy in range(1, copies):
            for model in copied:
                table, fields = model._meta.db_table, model._meta.concrete_fields
                columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
                values = ", ".join(value(field, copy) for field in fields)
                rows = f"SELECT {values} FROM {table} WHERE {model._meta.pk.column} <= {last_key[model]}"
                # A row that has no item, and may be there only once, is ignored.
                cursor.execute(f"INSERT OR IGNORE INTO {table} ({columns}) {rows}")
            cursor.execute(
                "INSERT INTO triage_search (rowid, tokens) "
                "SELECT rowid + %s, tokens FROM triage_search WHERE rowid <= %s",
                [copy * last_key[item], last_key[item]],
            )


def move_to_today() -> None:
    item = apps.get_model("triage.Item")
    last = item.objects.aggregate(last=models.Max("updated_at"))["last"]
    late = timezone.now().replace(microsecond=0) - last
    dates = ("created_at", "updated_at", "closed_at", "waiting_since", "first_response_at")
    item.objects.update(**{column: models.F(column) + late for column in dates})


def build(copies: int) -> None:
    from benchmarks import team_work
    from triage.services.database.setup import prepare

    prepare()
    team_work.on_items()
    move_to_today()
    multiply(copies)
    team_work.in_calls(calls=copies)
    team_work.on_the_rest()


def copy_to_postgresql(file: Path) -> None:
    from triage.models.count_triggers import start_counting, stop_counting

    call_command("migrate", verbosity=0)
    stop_counting()
    with closing(sqlite3.connect(file)) as source, transaction.atomic(), connection.cursor() as cursor:

        def copy(table: str, columns: list[str], into: str) -> None:
            names = ", ".join(map(connection.ops.quote_name, columns))
            with cursor.copy(f"COPY {into} ({names}) FROM STDIN") as rows:
                for row in source.execute(f"SELECT {names} FROM {table}"):
                    rows.write_row(row)

        for model in tables():
            copy(model._meta.db_table, [field.column for field in model._meta.concrete_fields], model._meta.db_table)
        cursor.execute("CREATE TEMPORARY TABLE search (rowid bigint, tokens text)")
        copy("triage_search", ["rowid", "tokens"], "search")
        cursor.execute(
            "INSERT INTO triage_search SELECT rowid, array_to_tsvector(string_to_array(tokens, ' ')) FROM search"
        )
        for statement in connection.ops.sequence_reset_sql(no_style(), tables()):
            cursor.execute(statement)
    start_counting()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")  # as autovacuum would within minutes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--synced", type=Path, help="a SQLite data folder, synced with the default sources")
    parser.add_argument("--copies", type=int, default=20)
    options = parser.parse_args()
    if bool(options.synced) == bool(os.environ.get("DATABASE_URL")):
        parser.error("give either --synced or DATABASE_URL")
    if not options.synced:
        set_up_django(options.folder)
        return copy_to_postgresql(options.folder / "triage.sqlite3")
    from triage.sources import DEFAULT_SOURCES

    shutil.copytree(options.synced, options.folder)
    sources = DEFAULT_SOURCES.read_text().replace("\n[[source]]\n", f"\n[[source]]\n{DRY_RUN}\n")
    (options.folder / "sources.toml").write_text(sources)
    set_up_django(options.folder)
    return build(options.copies)


if __name__ == "__main__":
    main()
