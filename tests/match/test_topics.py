from hypothesis import given
from hypothesis import strategies as st

from triage.match.topics import MAX_TOPIC_ITEMS, OpenItem, SectionName, group_topics

NAMES, QUEUES = (frozenset([SectionName("a/b", "api.adoc", f"API > {name}")]) for name in ("Kernel names", "Queues"))


def issue(key, title, **fields):
    return OpenItem(key=key, title=title, **{"kind": "issue"} | fields)


def grouped(*items):
    return [sorted(group.keys) for group in group_topics(items)]


def test_a_passage_names_its_topic_and_says_why():
    titles = ["May a union name a kernel?", "Linkage of kernel name types", "Is const allowed in a kernel name?"]
    items = [issue(key, title, sections=NAMES) for key, title in enumerate(titles)]
    [topic] = group_topics([*items, issue(9, "Flushing order is unclear", sections=QUEUES)])
    assert (topic.keys, topic.title) == ([0, 1, 2], "Kernel names")
    assert topic.why == "It would settle 3 issues. All are about “Kernel names”."


def test_wording_and_links_group_items_without_a_passage():
    assert grouped(
        issue(1, "Alignment of sub-buffer origins"),
        issue(2, "Must sub-buffer origins have alignment?"),
        issue(3, "Rounding of half conversions", mentions=frozenset([4])),
        issue(4, "Denormal half values and rounding"),
        issue(5, "Event callbacks on another thread"),
    ) == [[1, 2], [3, 4]]


def test_an_issue_with_only_its_fix_needs_no_call_until_the_fix_waits_for_consent():
    report, fix = issue(1, "Wrong identity"), {"kind": "pull", "same_fix": frozenset([1])}
    assert grouped(report, issue(2, "Mend the table", **fix)) == []
    assert grouped(report, issue(2, "Mend the table", approved=True, **fix)) == [[1, 2]]


def test_what_was_asked_for_leads_and_then_what_unblocks_most():
    assert grouped(
        *(issue(key, "Queue flush order", sections=QUEUES) for key in (1, 2)),
        *(issue(key, "Kernel name linkage", sections=NAMES, kind="pull") for key in (3, 4)),
        issue(5, "Printf of vectors", flagged=True),
    ) == [[5], [3, 4], [1, 2]]


@given(st.lists(st.tuples(st.sampled_from(["", "queue flush", "kernel name", "?"]), st.integers(0, 30)), max_size=25))
def test_an_item_is_in_one_topic_at_most_and_no_topic_is_too_large(rows):
    items = [issue(key, title, same_fix=frozenset([other]), flagged=True) for key, (title, other) in enumerate(rows)]
    groups = grouped(*items)
    assert sorted(key for group in groups for key in group) == list(range(len(items)))
    assert all(len(group) <= MAX_TOPIC_ITEMS for group in groups)
