"""Decide which account each person in a backup is. A name alone is no evidence."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.db.models import ManyToOneRel

from triage.models import Decision, Item, User
from triage.models.digests import Subscription
from triage.models.views import SavedView
from triage.services.backup.format import BackupError, Row
from triage.services.items.recompute import recompute
from triage.services.people import accounts


class AccountRestorer:
    def __init__(self, names_in_backup: Collection[str]) -> None:
        self.by_name: dict[str, User] = {}  # by the name in the backup
        self.kept_apart: dict[str, User] = {}  # those whose name belongs to somebody else here
        self.shares_history = False  # the backup was taken here, or one of its kind has been restored here before
        self._reserved = {name.lower() for name in names_in_backup}
        self._here = list(User.objects.order_by("id"))
        self._to_remove: list[User] = []

    def add(self, values: Row) -> tuple[User, bool]:
        """Return the person's account, and whether it is new. One that is here already gains no password or right."""
        name = values["username"]
        identities = {_identity(name, values["date_joined"]), *values.get("restored_identities", [])}
        if not settings.GITHUB_CLIENT_ID:  # nobody could renew it here
            values["github_member_until"] = None
        same_account = next((user for user in self._here if identities & _identities(user)), None)
        same_on_github = User.objects.exclude(github_id=None).filter(github_id=values["github_id"]).first()
        known = same_account or same_on_github
        user = known or User.objects.create(**values | {"username": accounts.unused_name(name, self._reserved)})
        _remember(user, identities)
        self.by_name[name] = user
        self.shares_history |= same_account is not None
        if not known and user.username != name:
            self.kept_apart[name] = user
        if not values["is_active"] and (not known or _is_news(values.get("credentials_ended_at"), known)):
            self._to_remove.append(user)
        return user, not known

    def finish(self, same_people: Mapping[str, str]) -> dict[User, User]:
        """Join the accounts that the admin named, and the admin of a first start. Return which joined which."""
        for user in self._to_remove:
            accounts.remove_access(user)
        pairs = {self._in_backup(name): _account_here(name_here) for name, name_here in same_people.items()}
        if admin := self._unused_first_admin():
            pairs.setdefault(accounts.FIRST_ADMIN, admin)
        joins = {self.by_name[name]: target for name, target in pairs.items() if self.by_name[name] != target}
        if chained := joins.keys() & joins.values():
            raise BackupError(f"--same-person: {chained.pop()} cannot both join an account and be joined.")
        for source, target in joins.items():
            _join(source, target)
        self.kept_apart = {name: user for name, user in self.kept_apart.items() if user not in joins}
        return joins

    def _in_backup(self, wanted: str) -> str:
        for name in self.by_name:
            if name.lower() == wanted.lower():
                return name
        raise BackupError(f"--same-person: nobody in the backup is called {wanted}.")

    def _unused_first_admin(self) -> User | None:
        """Return the admin that `up` made, if it has nothing of its own and the backup has an admin to replace it."""
        restored = self.kept_apart.get(accounts.FIRST_ADMIN)
        admin = User.objects.filter(username=accounts.FIRST_ADMIN, is_staff=True).first()
        if restored and restored.is_staff and restored.is_active and admin and _never_had_a_way_in(admin):
            has_rows = any(model.objects.filter(**{field: admin}).exists() for model, field in _references())
            return None if has_rows or admin.restored_identities else admin
        return None


def _identity(name: str, date_joined: datetime) -> str:
    """Return what tells an account from any other: its name, and the microsecond at which it was made."""
    return f"{name} {date_joined.astimezone(UTC).isoformat()}"


def _identities(user: User) -> set[str]:
    return {_identity(user.username, user.date_joined), *user.restored_identities}


def _remember(user: User, identities: set[str]) -> None:
    if new := identities - _identities(user):
        user.restored_identities = sorted({*user.restored_identities, *new})
        user.save(update_fields=["restored_identities"])


def _is_news(removed_at: datetime | None, user: User) -> bool:
    """Return whether a removal in the backup came after all that is known here about the person's access."""
    known = [user.date_joined, user.last_login, user.credentials_ended_at]
    return removed_at is not None and removed_at > max(filter(None, known))


def _account_here(name: str) -> User:
    if user := User.objects.filter(username__iexact=name).first():
        return user
    raise BackupError(f"--same-person: nobody here is called {name}.")


def _never_had_a_way_in(user: User) -> bool:
    return user.is_active and not (user.has_usable_password() or user.github_id or user.credentials_ended_at)


def _references() -> list[tuple[Any, str]]:
    """Return each model that refers to an account, with the field that does."""
    relations = [field for field in User._meta.get_fields() if isinstance(field, ManyToOneRel)]
    return [(relation.related_model, relation.field.name) for relation in relations]


def _join(source: User, target: User) -> None:
    """Give the target all that is the source's, and delete the source. The target keeps its own rights."""
    source, target = User.objects.get(id=source.id), User.objects.get(id=target.id)
    if not target.is_active or target.credentials_ended_at:
        accounts.end_credentials(source)
    if Subscription.objects.filter(user=target).exists():
        Subscription.objects.filter(user=source).delete()
    for view in source.views.filter(name__in=target.views.values("name")):
        _rename_clashing_view(view, target)
    source.looks.filter(item__in=target.looks.values("item")).delete()
    for model, field in _references():
        model.objects.filter(**{field: source}).update(**{field: target})
    Decision.objects.filter(field="owner", value=source.username).update(value=target.username)
    _remember(target, _identities(source))
    User.objects.filter(id=source.id).delete()
    if _never_had_a_way_in(target):
        target.password = source.password if source.has_usable_password() else target.password
        target.github_id, target.github_member_until = source.github_id, source.github_member_until
        target.github_login = source.github_login or target.github_login
    target.email = target.email or source.email
    target.save()
    recompute(list(Item.objects.filter(owner=target).values_list("id", flat=True)))


def _rename_clashing_view(view: SavedView, target: User) -> None:
    if target.views.filter(name=view.name, query=view.query).exists():
        view.delete()
    else:
        view.name = f"{view.name[:45]} ({view.id})"
        view.save()
