"""Which decisions take an item off a list, so that the page can go on to the next before the server has answered.

A wrong guess costs little: the list is fetched again after each decision.
"""

from triage.models import User
from triage.queries.next_steps import step_of
from triage.queries.queue import Queue
from triage.vocabulary import TURNS, UNDECIDED_STATUSES, Category, NextStep, Priority, Status


def leaving_rules(queue: Queue, user: User) -> list[tuple[str, str, bool]]:
    """Return a button's value or `field:*`, the status that the row must have, if any, and whether it then leaves.

    The first rule that fits counts. Without one, the item stays.
    """
    kept = _statuses(queue)
    leaving = [f"status:{status}" for status in Status if status not in kept]
    leaving += [f"category:{category}" for category in Category if _drops_category(queue, category)]
    leaving += [f"priority:{each}" for each in (*Priority, "") if queue.priority and each not in queue.priority]
    own = queue.assignee.lower() in (user.handle, user.username.lower())
    conditions = {
        "confirm": queue.doubtful,
        "duplicate_of:*": Status.CAN_CLOSE not in kept,
        "snooze:*": queue.snoozed is False,
        "snooze:": queue.snoozed,
        "owner:*": own or queue.assignee == "none",
        "owner:": own,
        "accept_fix:*": queue.likely_fix or not kept & {Status.PROBABLY_FIXED, Status.FIX_IN_PROGRESS},
        "reject_fix:*": queue.likely_fix,
    }
    leaving += [decision for decision, holds in conditions.items() if holds]
    rules = [(f"owner:{user.username}", "", False)] if own else []
    rules += [(decision, "", True) for decision in leaving]
    if Status.CONFIRMED not in kept:  # deciding the category is triage
        rules += [(decision, Status.NEEDS_TRIAGE, True) for decision in ("confirm", "category:*")]
    if NextStep.TO_CLOSE in queue.step:  # only its likely fix has put it there
        rules += [("reject_fix:*", status, True) for status in UNDECIDED_STATUSES]
    return rules


def _statuses(queue: Queue) -> set[Status]:
    """Return the statuses with which an item stays listed. One that has just been set is not due for a reminder."""
    return {
        status
        for status in queue.status or Status
        if not queue.turn or TURNS[status] in queue.turn
        if not queue.step or step_of(status, merged_match=False, waited_long=False) in queue.step
    }


def _drops_category(queue: Queue, category: Category) -> bool:
    if queue.doubtful:
        return True
    if queue.category:
        return "all" not in queue.category and category not in queue.category
    return category == Category.NOT_DOCS
