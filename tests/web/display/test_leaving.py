import pytest
from django.db import transaction
from django.http import QueryDict

from tests.support import fresh, make_item
from triage.queries.queue import Queue
from triage.services.items.decide import Changes, decide
from triage.web.display.leaving import leaving_rules

DECISIONS = [
    *("confirm", "category:not_docs", "category:clarification", "status:parked", "status:confirmed"),
    *("status:needs_info", "priority:low", "priority:high", "priority:", "owner:mira", "owner:jonas", "owner:"),
    *("snooze:activity", "snooze:", "duplicate_of:#2"),
]


def foreseen(rules, decision, status):
    """As list.js reads the rules."""
    field, colon, value = decision.partition(":")
    names = [decision] if colon and not value else [decision, f"{field}:*"]
    return next((leaves for name, needed, leaves in rules if name in names and needed in ("", status)), False)


@pytest.mark.parametrize(
    ("query", "earlier"),
    [
        ("", {}),
        ("status=needs_triage", {}),
        ("category=syntax_error", {}),
        ("category=all", {}),
        ("doubtful=true", {}),
        ("turn=maintainer", {}),
        ("assignee=none", {}),
        ("assignee=mira-gh", {"owner": "mira"}),
        ("priority=high", {"priority": "high"}),
        ("snoozed=true", {"snooze": "activity"}),
        ("step=to_fix", {"status": "confirmed"}),
        ("step=to_close", {"status": "can_close"}),
    ],
)
def test_the_page_foresees_what_the_server_will_list(sources, maintainer, jonas, query, earlier):
    item, _ = make_item(1, doubtful=True), make_item(2)
    if earlier:
        decide(maintainer, [item], Changes(**earlier))
    queue, status = Queue.parse(QueryDict(query)), fresh(item).status
    assert queue.items().contains(item)
    for decision in DECISIONS:
        field, _, value = decision.partition(":")
        changes = {"category": "syntax_error"} if decision == "confirm" else {field: value or None}
        with transaction.atomic():
            decide(maintainer, [item], Changes(**changes))
            left = not queue.items().contains(item)
            transaction.set_rollback(True)
        assert foreseen(leaving_rules(queue, maintainer), decision, status) == left, decision
