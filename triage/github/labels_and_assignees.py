"""Change a thread's labels and assignees."""

from collections import Counter
from typing import Literal, NamedTuple
from urllib.parse import quote

from triage.github.client import Client
from triage.github.results import MAX_PAGE_SIZE

Target = Literal["label", "assignee"]
EVENTS: dict[str, tuple[Target, bool]] = {
    "labeled": ("label", True),
    "unlabeled": ("label", False),
    "assigned": ("assignee", True),
    "unassigned": ("assignee", False),
}
NAMES: dict[Target, str] = {"label": "name", "assignee": "login"}


class LabelOrAssignee(NamedTuple):
    target: Target
    value: str

    @property
    def folded(self) -> "LabelOrAssignee":
        """GitHub ignores letter case in both."""
        return LabelOrAssignee(self.target, self.value.casefold())


class Editor:
    def __init__(self, client: Client, github_id: int, number: int) -> None:
        # By id, because a write to a former name is answered with a 307 and not carried out.
        self.client, self.url = client, f"/repositories/{github_id}/issues/{number}"

    def history(self) -> Counter[tuple[LabelOrAssignee, bool]]:
        """Count how often each label or assignee, case-folded, has been added (True) and removed (False)."""
        counts: Counter[tuple[LabelOrAssignee, bool]] = Counter()
        url = f"{self.url}/timeline"
        while url:
            reply = self.client.get(url, per_page=MAX_PAGE_SIZE)
            for event in reply.data:
                if event.get("event") in EVENTS:
                    target, added = EVENTS[event["event"]]
                    counts[LabelOrAssignee(target, (event[target] or {}).get(NAMES[target], "")).folded, added] += 1
            url = reply.next_url
        return counts

    def change(self, mark: LabelOrAssignee, add: bool) -> bool:
        """Add or remove it, and return whether that took effect. GitHub silently ignores an unfit assignee."""
        verb, key = "POST" if add else "DELETE", f"{mark.target}s"
        if mark.target == "label" and not add:
            rows = self.client.send(verb, f"{self.url}/labels/{quote(mark.value, safe='')}").data
        else:
            answer = self.client.send(verb, f"{self.url}/{key}", {key: [mark.value]}).data
            rows = answer if mark.target == "label" else answer[key]
        return add == any(row[NAMES[mark.target]].casefold() == mark.value.casefold() for row in rows)
