"""The example bodies on the API's page. They name this site's own items and files, so that they work as they stand."""

from typing import Any

from triage.models import Item, Section
from triage.models.visibility import visible_repositories, visible_sources

Json = dict[str, Any]
NO_ITEM = "OWNER/NAME#1"
NO_BATCH = "00000000-0000-4000-8000-000000000000"  # it comes from an earlier answer: a real one would undo real work


def example_bodies() -> dict[str, Json]:
    """Return a body for each operation that takes one, by the name of its view."""
    issues = Item.objects.present().open().filter(kind="issue").select_related("repository")
    # Trying an example must not speak on GitHub, so this one names an item only where it will be refused.
    silent = [each for each in visible_repositories() if not each.source.write_back.replies]
    item, silent_item = (str(some.first() or NO_ITEM) for some in (issues, issues.filter(repository__in=silent)))
    repo = next(iter(visible_sources()), "OWNER/NAME")
    passage = Section.objects.filter(repo__in=list(visible_sources())).values("repo", "path", "start_line", "end_line")
    note, thanks = {"note": "Ask the editor about this."}, {"body": "Thank you for the report.", "action": "comment"}
    schedule = {"categories": ["semantic_error"], "weekday": "monday", "time_zone": "Europe/Berlin"}
    return {
        "decide_on_item": note,
        "decide_in_bulk": {"items": [item], "changes": note},
        "undo_decisions": {"batch": NO_BATCH},
        "send_reply": thanks,
        "send_replies": {"replies": [{"item": silent_item, **thanks}]},
        "put_reply_template": thanks,
        "begin_edit": dict(passage.first() or {"repo": repo, "path": "README.md", "start_line": 1, "end_line": 1}),
        "save_edit": {"text": "The passage as it should read."},
        "pick": {"items": [], "edits": [], "defects": []},
        "change_bundle": {"author_name": "Your Name", "author_email": "you@example.org"},
        "open_pull_request": {"digest": "the digest of the preview"},
        "analyze_text": {"repo": repo, "kind": "issue", "title": "Typo in the guide", "body": "It says 'recieve'."},
        "decide_on_defect": {"dismissed": True},
        "add_topic": {"title": "Dates of the next release"},
        "undo_on_topics": {"batch": NO_BATCH},
        "change_topic": {"position": 1},
        "merge_topics": {"topic": 2},
        "settle_topic": {"kind": "no_change", "sentence": "The text already says which error is returned."},
        "add_topic_note": {"text": "Two implementations differ here."},
        "finish_action": {"done": True},
        "save_a_view": {"name": "Pull requests", "query": "kind=pull"},
        "subscribe": {"address": "you@example.org", **schedule},
        "subscribe_mailing_list": schedule,
        "correct_maintainer": {"counts": True},
        "put_source": {"keys": {"project": "Widgets", "docs": ["/docs/"]}},
    }
