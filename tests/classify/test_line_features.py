import random

import pytest

from triage.classify.line_features import line_clues
from triage.records import Hunk


def clues(old, new):
    hunk = Hunk(old_start=1, new_start=1, removed=tuple(old.splitlines()), added=tuple(new.splitlines()))
    return list(line_clues([hunk]))


def said(prefix, old, new):
    return {clue.says for clue in clues(old, new) if clue.name.startswith(prefix)} - {""}


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("// Copyright 2031 Acme", "copyright or licence lines"),
        ("| 2031-04-05 | First draft", "dated lines"),
        ("[[sec:queues]]", "anchors"),
        ("include::queues.adoc[]", "includes or images"),
        ("## Queues", "headings"),
        ("NOTE: A queue can be empty.", "notes"),
        ('[cols="1,3"]', "lines of markup or punctuation"),
        ('<enum value="7" name="ACME_RED"/>', "constants"),
        ("* ACME_INVALID_SIZE if the size is zero", "lines on errors"),
        ("See the [guide](guide.md).", "lines with links"),
        ("  void wait(queue q);", "lines of code"),
        ("size_t count() const", "lines of code"),
        ("The size must be even.", "lines that state a rule"),
        ("* a queue", "list items"),
        ("using a queue that has been flushed by the host;", "lines of text"),
        ("class of errors that the host reports", "lines of text"),
        (":ref:`queues` tells more", "lines of text"),
    ],
)
def test_a_line_is_named_by_its_kind(line, kind):
    assert said("line ", "", line) == {f"adds {kind}"}
    assert said("line ", line, "\n  \n") == {f"removes {kind}"}


@pytest.mark.parametrize(
    ("old", "new", "effect"),
    [
        ("see `wait` first", "see [code]#wait# first", "keeps the words of a passage, and changes its form or links"),
        ("the [guide](old.md)", "the [guide](new.md)", "keeps the words of a passage, and changes its form or links"),
        ("", "It blocks.", "inserts new lines"),
        ("It blocks.", "", "deletes whole lines"),
        ("It blocks.", "It never blocks.", "adds a few words to a passage"),
        ("It blocks until the last copy has ended.", "It blocks.", "drops several words from a passage"),
        ("It reads the source.", "It reads the target.", "replaces a few words of a passage"),
    ],
)
def test_a_hunk_is_described_by_what_a_reader_sees(old, new, effect):
    assert said("effect ", old, new) == {effect}


def test_nothing_is_claimed_of_words_that_were_not_read():
    text = "word " * 13_000
    assert said("effect ", f"{text} may", f"{text} must") == {"changes a long passage"}


def test_only_names_on_one_side_are_brought_in_or_taken_out():
    old, new = "call acmeWait or acme_poll", "call _acmeWait_, ACME_FLUSH or acmeFinish"
    assert said("brings in", old, new) == {"brings in “ACME_FLUSH” and 1 other name"}
    assert said("takes out", old, new) == {"takes out “acme_poll”"}


def test_any_text_gives_bounded_values_and_an_unchanged_one_adds_nothing():
    rng = random.Random(0)
    for _ in range(200):
        old, new = ("".join(rng.choices("aB_ \n([<#*|@.;:]){1é", k=rng.randrange(400))) for _ in range(2))
        assert all(0 <= clue.value <= 1 for clue in clues(old, new))
        assert not said(("line adds", "line removes", "brings in", "takes out"), old, old)
