"""Whose account each person in a backup gets, and what a restore must not bring back."""

import io

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from django.utils import timezone

from tests.support import make_item
from triage.models import Decision, Item, User
from triage.models.digests import Digest, Outcome, Subscription
from triage.models.tokens import Token
from triage.services.backup.write import backup
from triage.services.items.decide import Changes, decide
from triage.services.people import accounts, subscriptions

pytestmark = pytest.mark.usefixtures("sources")


def busy_person(name, item=1, **fields):
    """Make a maintainer with one of everything, and return their API token."""
    user = User.objects.create_user(name, password=f"{name}-{item}", **fields)
    decide(user, [make_item(item)], Changes(owner=name))
    user.views.create(name="Mine", query=f"q={item}")
    user.calls.create(project="HIP")
    subscription = Subscription.objects.create(user=user, address=f"{name}{item}@example.org")
    Digest.objects.create(subscription=subscription, user=user, due_at=timezone.now(), outcome=Outcome.SENT)
    return Token.objects.issue(user, "script")


def elsewhere(make):
    """Return the backup of another installation, in which `make` ran, and what `make` returned."""
    with transaction.atomic():
        made = make()
        saved = backup()
        transaction.set_rollback(True)
    return saved, made


@pytest.fixture
def restore(tmp_path):
    def restore(saved, *flags):
        """Restore twice, check that the second time changes nothing, and return what the first said."""
        (tmp_path / "backup").write_bytes(saved)
        call_command("restore", tmp_path / "backup", *flags, stdout=(said := io.StringIO()))
        once = backup()
        call_command("restore", tmp_path / "backup")
        assert backup() == once
        return said.getvalue()

    return restore


def owner(number):
    return Item.objects.get(number=number).owner.username


@pytest.mark.parametrize("name_here", ["alex", "Alex"])
def test_a_namesake_is_kept_apart_with_all_that_is_theirs(restore, name_here):
    saved, secret = elsewhere(lambda: busy_person("alex"))
    busy_person(name_here, item=2, is_staff=True)
    assert "The backup's alex is called alex.2 here" in restore(saved)
    theirs = Token.objects.find(secret).user
    assert (theirs.username, theirs.is_staff, theirs.check_password("alex-1")) == ("alex.2", False, True)
    assert (owner(1), owner(2)) == ("alex.2", name_here)
    assert [theirs.decisions.count(), theirs.views.get().query, theirs.subscription.state] == [1, "q=1", "active"]


def test_an_invited_namesake_gets_no_password(restore):
    saved, _ = elsewhere(lambda: busy_person("alex"))
    accounts.named("alex")
    restore(saved)
    assert not User.objects.get(username="alex").has_usable_password()


def test_a_free_name_is_not_one_that_the_backup_needs(restore):
    saved, _ = elsewhere(lambda: [busy_person("alex"), busy_person("alex.2", item=2)])
    accounts.named("alex")
    restore(saved)
    assert (owner(1), owner(2)) == ("alex.3", "alex.2")


def test_one_github_id_is_one_person_under_any_name(restore):
    saved, secret = elsewhere(lambda: busy_person("alex", github_id=7, is_staff=True))
    here = User.objects.create_user("alexandra", github_id=7)
    restore(saved)
    assert (Token.objects.find(secret).user, owner(1), User.objects.get().is_staff) == (here, "alexandra", False)


@pytest.mark.parametrize("restored_before", [False, True])
@pytest.mark.parametrize(("name_here", "flag"), [("alex", "ALEX"), ("sasha", "alex=sasha")])
def test_the_admin_joins_two_accounts_at_once_or_later(restore, restored_before, name_here, flag):
    saved, secret = elsewhere(lambda: busy_person("alex", is_staff=True))
    busy_person(name_here, item=2)
    if restored_before:
        restore(saved)
    assert f"joined to the account {name_here}" in restore(saved, "--same-person", flag)
    user = User.objects.get()
    assert (user.check_password(f"{name_here}-2"), user.is_staff, Token.objects.find(secret).user) == (
        True,
        False,
        user,
    )
    assert (owner(1), user.decisions.count(), user.views.count(), user.digests.count()) == (name_here, 2, 2, 2)
    assert set(Decision.objects.values_list("value", flat=True)) == {name_here}


@pytest.mark.parametrize(("flag", "words"), [("ola", "nobody in the backup"), ("alex=ola", "nobody here")])
def test_joining_an_unknown_name_restores_nothing(restore, flag, words):
    saved, _ = elsewhere(lambda: busy_person("alex"))
    with pytest.raises(CommandError, match=f"{words} is called ola"):
        restore(saved, "--same-person", flag)
    assert not User.objects.exists()


def test_the_unused_admin_of_a_first_start_becomes_the_backups(restore):
    saved, secret = elsewhere(lambda: busy_person("admin", is_staff=True))
    accounts.first_admin()
    restore(saved)
    admin = User.objects.get()
    assert (admin.check_password("admin-1"), Token.objects.find(secret).user, owner(1)) == (True, admin, "admin")


def test_the_printed_link_still_opens_an_admin_without_a_password(restore, client):
    saved, _ = elsewhere(accounts.first_admin)
    link = accounts.sign_in_path(accounts.first_admin())
    restore(saved)
    assert client.get(link).url == "/"


@pytest.mark.parametrize(("is_staff", "used"), [(False, False), (True, True)])
def test_other_admins_are_kept_apart(restore, is_staff, used):
    saved, _ = elsewhere(lambda: busy_person("admin", is_staff=is_staff))
    admin = accounts.first_admin()
    if used:
        Token.objects.issue(admin, "script")
    restore(saved)
    assert owner(1) == "admin.2"


def test_a_person_who_was_kept_apart_is_known_again_at_home(restore):
    busy_person("alex")
    home = backup()
    with transaction.atomic():
        User.objects.update(
            username="alex.2", restored_identities=[f"alex {User.objects.get().date_joined.isoformat()}"]
        )
        abroad = backup()
        transaction.set_rollback(True)
    restore(abroad.replace(b'"value":"alex"', b'"value":"alex.2"'))
    assert (User.objects.count(), backup().count(b"\n")) == (1, home.count(b"\n"))


@pytest.mark.parametrize("access_restored", [False, True])
def test_nothing_that_removing_access_ended_comes_back(restore, access_restored):
    secret = busy_person("alex")
    saved = backup()
    accounts.remove_access(User.objects.get())
    if access_restored:
        accounts.restore_access(User.objects.get())
    restore(saved)
    alex = User.objects.get()
    assert (alex.is_active, alex.has_usable_password()) == (access_restored, False)
    assert (Token.objects.find(secret), alex.subscription.state) == (None, "ended")


@pytest.mark.parametrize(("github_id", "flags"), [(7, []), (None, ["--same-person", "alex"])])
def test_nor_does_it_from_another_installation(restore, github_id, flags):
    saved, secret = elsewhere(lambda: busy_person("alex", github_id=github_id))
    alex = User.objects.create_user("alex", github_id=github_id)
    accounts.remove_access(alex)
    accounts.restore_access(alex)
    restore(saved, *flags)
    assert not (User.objects.get().has_usable_password() or Token.objects.find(secret))
    assert not Subscription.objects.live().exists()


def test_a_later_backup_brings_its_endings(restore):
    def history():
        secrets = [busy_person("alex"), busy_person("ola", item=2)]
        earlier = backup()
        accounts.remove_access(User.objects.get(username="alex"))
        Token.objects.revoke()
        subscriptions.end(Subscription.objects.all())
        return earlier, secrets

    later, (earlier, secrets) = elsewhere(history)
    restore(earlier)
    restore(later)
    assert [user.username for user in User.objects.with_access()] == ["ola"]
    assert not (any(map(Token.objects.find, secrets)) or Subscription.objects.live().exists())


def test_a_removed_mailing_list_gets_no_mail_again(restore):
    accounts.first_admin()
    mailing_list = Subscription.objects.create(address="list@example.org")
    Digest.objects.create(subscription=mailing_list, due_at=timezone.now(), outcome=Outcome.SENT)
    saved = backup()
    subscriptions.remove_list(mailing_list)
    assert "list@example.org is restored as ended" in restore(saved)
    assert (Subscription.objects.live().count(), Digest.objects.count()) == (0, 1)


def test_a_changed_address_stays_changed(restore):
    busy_person("alex")
    saved = backup()
    Subscription.objects.update(address="new@example.org", unsubscribe_secret="new")
    restore(saved)
    assert Subscription.objects.get().address == "new@example.org"


def test_a_membership_that_has_lapsed_stays_lapsed_in_a_new_installation(restore, settings):
    saved, secret = elsewhere(lambda: busy_person("alex", github_id=7, github_member_until=timezone.now()))
    settings.GITHUB_CLIENT_ID, settings.GITHUB_ORGS = "app", ["acme"]
    restore(saved)
    assert not Token.objects.find(secret)


def test_tokens_of_github_accounts_work_where_nobody_signs_in_with_github(restore):
    saved, secret = elsewhere(lambda: busy_person("alex", github_id=7, github_member_until=timezone.now()))
    restore(saved)
    assert Token.objects.find(secret)
