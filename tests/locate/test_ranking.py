"""Which passage comes first when the evidence disagrees."""

import pytest

from tests.locate.samples import FILLER, SITE, docs_of, find
from tests.repos import Origin
from triage.locate import ranker
from triage.locate.clues import Search
from triage.locate.issue_parts import quotations, read_report

SENTENCE = "A drum may hold several belts at the same time"
BELTS = """\
= Belts

[open,refpage='acmeCreateBelt',desc='Create a belt']
--
acmeCreateBelt makes a belt for a drum, and returns an error code.
Several belts from acmeCreateBelt may share the time of one drum.
A drum may hold belts, and acmeCreateBelt fails when it is full.
--
"""
GROUPS = """\
/**
 * @defgroup Belts Belt management
 * @{
 */
/**
 * @brief Tightens a belt until it hums.
 */
int acmeTighten(int belt);
/** @} */
"""


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    origin = Origin(tmp_path_factory.mktemp("ranking") / "origin")
    notes = f"= Notes\n\n{FILLER}== Sharing\n\n{SENTENCE}.\n"
    origin.commit({"docs/belts.adoc": BELTS, "docs/notes.adoc": notes})
    return docs_of(origin)


@pytest.mark.parametrize("quoted", [f'"{SENTENCE}"', f"“{SENTENCE}”", f"\n> {SENTENCE}\n\n", f"*{SENTENCE}*"])
def test_a_quoted_sentence_outranks_the_definition_of_a_symbol(docs, quoted):
    body = f"`acmeCreateBelt` returns an error code when the drum is full, so {quoted} leaves acmeCreateBelt out."
    first, second = find(docs, body, title="acmeCreateBelt and its error code")[:2]
    assert (first.section, first.weak) == ("Notes > Sharing", False)
    assert second.path == "docs/belts.adoc"


def test_a_few_quoted_words_do_not_outrank_the_definition(docs):
    body = '`acmeCreateBelt` returns an error code when the drum is full, even at "the same time".'
    assert find(docs, body, title="acmeCreateBelt and its error code")[0].path == "docs/belts.adoc"


def test_a_few_words_in_bold_are_not_a_quotation():
    assert quotations(f"**Steps to reproduce**\n\nIt says **{SENTENCE}**.") == [(SENTENCE, "inline")]


def test_a_link_to_a_page_leads_into_the_group_of_a_header_that_it_shows(origin):
    page = "Belts\n=====\n\n.. doxygengroup:: Belts\n"
    other = "# Tips\n\nWhy a belt hums: one tightens the belt until it hums.\n"
    origin.commit({"docs/belts.rst": page, "docs/api.h": GROUPS, "docs/tips.md": other})
    first = find(docs_of(origin), f"{SITE}belts.html", title="Why tighten a belt until it hums?")[0]
    assert (first.path, first.weak) == ("docs/api.h", False)
    assert "links to belts.html" in first.reason


def test_a_linked_line_that_has_many_twins_is_followed_by_its_neighbour(origin):
    def header(names):
        return "".join(f"/**\n * Explains what {name} is good for.\n */\nint {name}(void);\n\n" for name in names)

    commit = origin.commit({"docs/api.h": header(["acmeOld", "acmeWanted"])})
    origin.commit({"docs/api.h": header(["acmeOld", *(f"acmeNew{n}" for n in range(60)), "acmeWanted"])})
    first = find(docs_of(origin), f"https://github.com/acme/manual/blob/{commit}/docs/api.h#L6")[0]
    assert first.section.endswith("acmeWanted")


def test_every_signal_has_a_weight_and_only_the_priors_count_against_a_block(docs):
    report = read_report("acmeCreateBelt", f'"{SENTENCE}" in belts.adoc')
    assert set(ranker.evidence_of(report, Search(docs, docs.tree())).signals) <= set(ranker.WEIGHTS)
    assert set(ranker.CLUE_FINDERS) <= set(ranker.WEIGHTS)
    assert {name for name, weight in ranker.WEIGHTS.items() if weight <= 0} == {"change_log", "short_section"}


def test_a_linked_line_that_was_rewritten_stays_in_its_section(origin):
    def header(*entries):
        return "".join(f"/**\n * Copies data.\n */\nint {name}({arguments});\n\n" for name, arguments in entries)

    wanted = ("acmeCopyRows", "belt* to, belt* from")
    commit = origin.commit({"docs/api.h": header(("acmeCopy", "void"), wanted)})
    others = [(f"acmeOther{n}", "void") for n in range(60)]
    moved = header(("acmeCopy", "void"), ("acmeCopyRow", wanted[1]), *others, ("acmeCopyRows", "handle_t a, int n"))
    origin.commit({"docs/api.h": moved})
    first = find(docs_of(origin), f"https://github.com/acme/manual/blob/{commit}/docs/api.h#L7")[0]
    assert first.section.endswith("acmeCopyRows")


def test_a_linked_line_that_moved_unchanged_is_followed_out_of_its_section(origin):
    commit = origin.commit({"docs/a.md": f"# Belts\n\n{SENTENCE}.\n\n# Gears\n\n{FILLER}# Drums\n\nThey turn.\n"})
    origin.commit({"docs/a.md": f"# Belts\n\nSee below.\n\n# Gears\n\n{FILLER}# Drums\n\nThey turn.\n\n{SENTENCE}.\n"})
    assert find(docs_of(origin), f"https://github.com/acme/manual/blob/{commit}/docs/a.md#L3")[0].section == "Drums"


@pytest.mark.parametrize("copies", [1, 12])
def test_a_quoted_sentence_outranks_a_definition_that_nearly_has_it_however_often_it_stands(origin, copies):
    notes = {f"docs/notes{n}.adoc": f"= Notes\n\n{FILLER}== Sharing\n\n{SENTENCE}.\n" for n in range(copies)}
    near = BELTS.replace("A drum may hold belts,", f"{SENTENCE.replace('may', 'can')},")
    origin.commit(notes | {"docs/belts.adoc": near})
    body = f'`acmeCreateBelt` returns an error code when it is full, so "{SENTENCE}" leaves acmeCreateBelt out.'
    first = find(docs_of(origin), body, title="acmeCreateBelt and its error code")[0]
    assert (first.section, first.weak) == ("Notes > Sharing", copies > 1)


@pytest.mark.parametrize("named", ["belt", "drum"])
def test_a_title_needs_no_word_spec_to_name_a_specification(origin, named):
    books = {
        f"docs/{name}.adoc": f"= The Acme(TM) {name} Specification\n\ninclude::{name[0]}.adoc[]\n"
        for name in ("belt", "drum")
    }
    origin.commit(books | {f"docs/{name}.adoc": "== Rounding\n\nTies round to even.\n" for name in "bd"})
    first = find(docs_of(origin), "Why do ties round to even, and is that wise?", title=f"Ties in Acme {named}")[0]
    assert first.path == f"docs/{named[0]}.adoc"


@pytest.mark.parametrize(
    ("title", "section"), [("acmeCreateBelt", "Belts > acmeCreateBelt"), ("Odd", "Notes > Sharing")]
)
def test_a_link_yields_to_the_likelier_definition_of_the_symbol_in_the_title(docs, title, section):
    body = (
        "It makes a belt for a drum, returns an error code and fails when it is full. Can belts share one drum? "
        f"Compare {SITE}notes.html#_sharing"
    )
    assert find(docs, body, title=title)[0].section == section
