from contextlib import redirect_stdout
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.utils import timezone

from tests.support import HIP, fresh, make_item
from triage.models import Decision, Item, Repository, User
from triage.models.github import WrittenUpTo
from triage.services.backup.format import TABLES
from triage.services.items.decide import Changes, decide

pytestmark = pytest.mark.usefixtures("sources")
FIRST_RELEASE = Path(__file__).with_name("backup_v1.jsonl").read_text(encoding="utf-8")


@pytest.fixture
def restore(tmp_path):
    def restore(text):
        (tmp_path / "backup").write_bytes(text.encode())
        call_command("restore", tmp_path / "backup")

    return restore


@pytest.mark.parametrize(
    "text", [FIRST_RELEASE, "\ufeff\r\n" + FIRST_RELEASE.replace("\n", "\r\n\r\n")], ids=["clean", "windows"]
)
def test_the_first_releases_backup_opens_whole(restore, text):
    restore(text)
    item = Item.objects.present().get()
    assert (str(item), item.category, item.category_source) == (f"{HIP}#5", "semantic_error", "person")
    assert Item.objects.find("acme/docs", 6).decisions.get().value == "Größe: ask on the call"
    ola = User.objects.get(github_id=12)
    assert [ola.calls.count(), ola.views.count(), ola.digests.count(), item.writes.count()] == [1, 1, 1, 1]


def test_restoring_twice_adds_nothing_and_keeps_later_decisions(restore, maintainer):
    item = make_item(5, title="As GitHub has it today")
    decide(maintainer, [item], Changes(category="clarification"))
    restore(FIRST_RELEASE)
    restore(FIRST_RELEASE)
    assert (fresh(item).title, fresh(item).category, item.decisions.count()) == (item.title, "clarification", 4)


def test_a_status_from_before_a_closure_stays_lapsed_in_a_database_that_never_saw_it(restore, maintainer, tmp_path):
    decide(maintainer, [make_item(5)], Changes(status="parked"))
    make_item(5, state="closed", closed_at=timezone.now())
    call_command("backup", tmp_path / "saved")
    item = make_item(5, updated_at=timezone.now())
    Item.objects.update(reopened_at=None)
    restore((tmp_path / "saved").read_text(encoding="utf-8"))
    assert (fresh(item).status, fresh(item).status_source) == ("needs_triage", "rules")


def test_a_restore_makes_no_repository_public(restore):
    Repository.objects.filter(source_name=HIP).update(private=True)
    restore(FIRST_RELEASE)
    assert [Repository.objects.named(name).private for name in (HIP, "acme/docs")] == [True, None]


def test_threads_do_not_move_to_a_public_repository_that_took_the_name(restore, capsys):
    Repository.objects.filter(source_name=HIP).update(github_id=12345, private=False)
    restore(FIRST_RELEASE)
    restore(FIRST_RELEASE)
    assert not Repository.objects.named(HIP).items.exists()
    assert (Repository.objects.get(github_id=99).private, Decision.objects.count()) == (None, 4)
    assert "is another repository" in capsys.readouterr().out


def test_a_backup_that_the_shell_saves_is_private(tmp_path):
    with (tmp_path / "saved").open("w") as saved, redirect_stdout(saved):
        (tmp_path / "saved").chmod(0o644)
        call_command("backup")
    assert (tmp_path / "saved").stat().st_mode & 0o777 == 0o600


def test_a_backup_is_private_and_restores_onto_its_own_database(restore, tmp_path):
    restore(FIRST_RELEASE)
    call_command("backup", tmp_path / "again")
    restore((tmp_path / "again").read_text(encoding="utf-8"))
    assert (Decision.objects.count(), (tmp_path / "again").stat().st_mode & 0o777) == (4, 0o600)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("doc-triage backup", "other", "not a backup"),
        ('"version":1', '"version":2', "version 2"),
        ('"rows":13', '"rows":14', "cut short"),
        ('"contents":null}', '"cont', "line 14 is not JSON"),
        ('"value":"maintenance"', '"value":"chore"', "line 8: category"),
        ('"undoes":2', '"undoes":9', "line 9: its undoes 9 is not in the backup"),
        ('"held_at":"2026-01-05T16:00:00Z"', '"held_at":"Monday"', "line 12: held_at"),
        ('"table":"view"', '"table":"vista"', "line 13: 'vista' is missing or unknown"),
    ],
)
def test_a_damaged_backup_says_where_and_changes_nothing(restore, old, new, message):
    with pytest.raises(CommandError, match=message):
        restore(FIRST_RELEASE.replace(old, new))
    assert not User.objects.exists() and not Item.objects.exists()


def test_every_table_of_peoples_own_data_is_backed_up():
    theirs = {
        model
        for model in apps.get_app_config("triage").get_models()
        for field in model._meta.fields
        if field.related_model in (User, Decision)
    }
    assert theirs - {table.model for table in TABLES.values()} == {WrittenUpTo}  # only a bookmark
