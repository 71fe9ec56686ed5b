import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.locate.samples import FILLER, KERNELS, MANUAL, PREFIXES, SITE, SPEC, docs_of, find, spec_docs
from tests.repos import Origin
from triage.doctree import Docs
from triage.locate import locate
from triage.locate.clues import MAX_FOLLOWED, Search
from triage.locate.issue_parts import quotations, read_report
from triage.records import NO_DATE, Post, Thread
from triage.sources import Source

QUOTE = "> ACME_BAD_SPEED if speed is larger than the top_speed of the widget in question."
SPIN = "Runtime > Spinning > acmeSpin"
RESTING = "Runtime > Resting Between Turns"


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    return spec_docs(Origin(tmp_path_factory.mktemp("spec") / "origin"))


@pytest.mark.parametrize(
    ("body", "section", "reason"),
    [
        (f"See {SITE}spec.html#acmeSpin.", SPIN, "links to #acmeSpin"),
        (f"See {SITE}spec.html#ACME_MAX_NAP", RESTING, "links to #ACME_MAX_NAP"),
        (f"See {SITE}spec.html#_overview_2", "Runtime > Overview", "links to #_overview_2"),
        ("http://OLD.acme.example/registry/1.0/spec.html#_resting_between_turns", RESTING, "links to #_resting"),
        ("https://old.acme.example/registry/man/acmeSpin.html", SPIN, "links to acmeSpin.html"),
        ("https://www.old.acme.example/registry/spec.html#acmeSpin", SPIN, "links to #acmeSpin"),
        (f"|{SITE}spec.html#acmeSpin|a cell|", SPIN, "links to #acmeSpin"),
        (f"{SITE}spec.html#acmeSpin:~:text=x", SPIN, "links to #acmeSpin"),
        (f"{SITE}api.html#_CPPv4I0E8acmeSpinvP1T", SPIN, "links to #_CPP"),
        (f"{SITE}api.html#_CPPv4NK4gear11count_teethEv", "Runtime > Gears > gear.h", "links to #_CPP"),
        (QUOTE, SPIN, "quotes “ACME_BAD_SPEED if speed is larger"),
        (f"{SITE}spec.html#:~:text=The%20longest%20pause%2C%20in%20seconds", RESTING, "quotes “The longest pause"),
        ("What does `acmeSpin` return?", SPIN, "names acmeSpin, which is defined here"),
        ("Should gear::count_teeth throw?", "Runtime > Gears > gear.h", "names gear::count_teeth"),
        ("Resting between turns is vague.", RESTING, "names the heading “Resting Between Turns”"),
        ("Section 2.3 has a wrong pause.", RESTING, "names section 2.3"),
        ("Table 1 has a wrong pause.", RESTING, "names table 1"),
    ],
)
def test_each_kind_of_evidence_finds_its_passage_and_says_so(spec, body, section, reason):
    place = find(spec, body)[0]
    assert (place.section, place.weak) == (section, False)
    assert reason in place.reason


def test_a_link_needs_no_scheme():
    (link,) = read_report("", "See docs.acme.org/a.html#b, not docs/a.org/b or x@acme.org/c.").links
    assert (link.address, link.fragment) == ("docs.acme.org/a.html", "b")


def test_a_link_outweighs_shared_words_but_not_a_quotation(spec):
    link = f"{SITE}spec.html#_resting_between_turns"
    linked, worded = find(spec, link, title="A thing that the runtime spins is in the glossary overview")[:2]
    assert (linked.section, worded.path, worded.weak) == (RESTING, "docs/glossary.adoc", True)
    assert find(spec, f"{link}\n{QUOTE}")[0].section == SPIN


def test_a_link_to_a_page_of_many_files_does_not_single_out_the_shortest(origin):
    chapters = {f"docs/{name}.adoc": f"== {name}\n\n{FILLER * 4}" for name in "abc"} | {"docs/tiny.h": "int a;\n"}
    origin.commit(chapters | {"docs/spec.adoc": "".join(f"include::{path[5:]}[]\n" for path in chapters)})
    places = find(docs_of(origin, pages={"spec.html": "docs/spec.adoc"}), f"{SITE}spec.html")
    assert [(place.weak, place.path == "docs/tiny.h") for place in places] == [(True, False)] * 3


def test_chapters_are_numbered_from_the_stated_offset(origin):
    origin.commit(SPEC | {"docs/spec.adoc": SPEC["docs/spec.adoc"].replace("\n", "\n:sectnumoffset: 5\n", 1)})
    assert find(docs_of(origin), "Section 7.3 is bad.")[0].section == RESTING


def test_a_document_published_on_its_own_is_found_by_its_name(origin):
    origin.commit({f"docs/{name}.adoc": f"= {name}\n\n== Issues\n\nNone.\n" for name in ("ext_a", "ext_b", "spec")})
    docs = docs_of(origin, pages={"spec.html": "docs/spec.adoc"})
    assert find(docs, f"{SITE}vendor/ext_b.html#_issues")[0].path == "docs/ext_b.adoc"


def test_a_faint_clue_that_no_words_back_still_gives_a_guess(origin):
    noise = {f"docs/noise{n}.md": "~~\n\n" * 60 for n in range(3)}
    origin.commit(SPEC | noise)
    place = find(docs_of(origin), "Section 2.3 is bad.")[0]
    assert (place.section, place.weak, place.reason) == (RESTING, True, "names section 2.3")


def test_only_a_few_pages_that_are_gone_are_followed(origin):
    pages = {f"docs/page{n}.md": f"# Page {n}\n\n{f'Word{n} ' * 50}" for n in range(MAX_FOLLOWED + 1)}
    origin.commit(pages)
    origin.commit(dict.fromkeys(pages) | {path.replace("docs/", "docs/new/"): text for path, text in pages.items()})
    docs = docs_of(origin)
    search = Search(docs, docs.tree())
    assert [bool(search.today(path)) for path in pages] == [True] * MAX_FOLLOWED + [False]


def test_a_line_linked_under_a_tag_is_carried_from_that_tag(origin):
    origin.commit(MANUAL)
    origin.git("tag", "v1")
    origin.replace("docs/install.md", "## Drivers", f"{FILLER}## Drivers")
    place = find(docs_of(origin), "https://github.com/acme/manual/blob/v1/docs/install.md#L7")[0]
    assert (place.section, place.end_line) == ("Install > Drivers", 167)


def test_quoted_words_are_marked_in_the_source(spec):
    (quote,) = find(spec, QUOTE)[0].quotes
    assert quote.startswith("ACME_BAD_SPEED} if _speed_") and quote.endswith(">> in question")


def test_an_inexact_quotation_is_not_passed_off_as_exact(spec):
    assert "close to this text" in find(spec, QUOTE.replace("larger", "lower"))[0].reason


def test_a_glossary_link_in_a_quotation_is_not_the_target(spec):
    assert find(spec, QUOTE.replace("widget", f"[widget]({SITE}spec.html#widget)"))[0].section == SPIN


def test_shared_words_alone_make_a_guess(spec):
    place = find(spec, "How long may a pause be? Seconds seem coarse.")[0]
    assert (place.section, place.weak) == (RESTING, True)
    assert place.reason.startswith("shares the words")


def test_nothing_in_common_gives_no_place(spec):
    assert find(spec, "My printer is on fire.") == []


def test_a_comment_is_evidence(spec):
    comment = Post(author="mira", created_at=NO_DATE, body=f"That is {SITE}spec.html#acmeSpin")
    assert find(spec, "", comments=(comment,))[0].reason.startswith("a comment links to #acmeSpin")


def test_crlf_a_bom_and_hidden_template_text_change_nothing(spec):
    body = f"It says:\n{QUOTE}\n\n```\nacmeSpin(1);\n```\n"
    assert find(spec, f"\ufeff<!-- e.g. {SITE}spec.html#_gears -->" + body.replace("\n", "\r\n")) == find(spec, body)


PIECES = [QUOTE, f"{SITE}spec.html#", "_gears", "```", "\n", "`", '"', "filler number7", "Section 2", "gear.h", "\0"]
LINKS = ["https://github.com/acme/manual/blob/main/docs/runtime.adoc#L", "0", "999999", "-L3", "[a](", ")"]


@given(st.lists(st.sampled_from(PIECES + LINKS) | st.text(max_size=6), max_size=14).map("".join))
def test_any_report_gets_at_most_three_short_separate_passages(spec, body):
    places = find(spec, body, title=body[:20])
    lines = [(place.path, line) for place in places for line in range(place.start_line, place.end_line + 1)]
    assert len(places) <= 3 and len(lines) == len(set(lines))
    for place in places:
        source = spec.tree().documents[place.path].lines(place.start_line, place.end_line)
        assert place.reason and 0 <= place.end_line - place.start_line < 120
        assert all(quote in source for quote in place.quotes)


def test_quotations_are_told_apart():
    body = 'It says "keep left", and\n> go [right](https://a.example/b)\n> now\n\n```c\nturn();\n```'
    assert set(quotations(body)) == {("keep left", "inline"), ("go right\nnow", "quote"), ("turn();", "code")}


@pytest.mark.parametrize(
    "body",
    [
        "https://docs.acme.example/en/v1.2/kernels.html",
        "https://github.com/OLD/name/blob/docs/develop/docs/kernels.md",
        "It is in kernels.md.",
    ],
)
def test_a_page_is_followed_through_a_change_of_format_and_a_move(origin, body):
    origin.commit(MANUAL)
    page = f"Kernels\n=======\n\n{KERNELS}"
    origin.commit({"docs/kernels.md": None, "docs/kernels.rst": page})
    origin.commit({"docs/kernels.rst": None, "docs/reference/language.rst": page})
    place = find(docs_of(origin), body)[0]
    assert (place.path, place.weak) == ("docs/reference/language.rst", False)


@pytest.mark.parametrize("pinned", [True, False])
def test_a_linked_line_is_carried_from_its_commit_or_from_the_day_of_the_report(origin, pinned):
    commit, filed_at = origin.commit(MANUAL), origin.now
    origin.replace("docs/install.md", "## Drivers", f"{FILLER}## Drivers")
    link = f"https://github.com/old/name/blame/{commit if pinned else 'main'}/docs/install.md#L7"
    place = find(docs_of(origin), link, created_at=NO_DATE if pinned else filed_at)[0]
    assert (place.section, place.end_line) == ("Install > Drivers", 167)


def test_an_old_commit_can_be_searched(origin):
    old = origin.commit(MANUAL)
    origin.commit({"docs/memory.rst": None})
    place = find(docs_of(origin), f"{SITE}memory.html#pinned-pages", ref=old)[0]
    assert (place.commit, place.section) == (old, "Memory > Pinned pages")


def test_a_change_log_yields_to_the_page_itself(origin):
    text = "\n\nFlywheels store spare momentum.\n"
    origin.commit({"docs/a.md": f"# Change log{text}", "docs/b.md": f"# Parts{text}"})
    assert find(docs_of(origin), "Do flywheels store momentum?")[0].path == "docs/b.md"


def test_the_named_specification_wins_between_equal_passages(origin):
    books = {
        f"docs/{name}.adoc": f"= The {name} Specification\n\ninclude::{name[0]}.adoc[]\n" for name in ("api", "env")
    }
    origin.commit(books | {f"docs/{name}.adoc": "== Rounding\n\nTies round to even.\n" for name in "ae"})
    assert find(docs_of(origin), "Why do ties round to even in the Env 3.0 spec?")[0].path == "docs/e.adoc"


def test_docs_that_are_in_two_repositories_give_each_passage_once(origin, tmp_path):
    origin.commit(MANUAL)
    new = Origin(tmp_path / "new" / "origin")
    new.commit({f"projects/acme/{path}": text for path, text in MANUAL.items()})
    homes = [docs_of(new, repo="acme/mono", docs=["/projects/acme/docs/"]), docs_of(origin)]
    places = locate(Thread(repo="acme/tracker", kind="issue", title="Do pinned pages never swap?"), homes)
    assert [(place.repo, place.section) for place in places] == [("acme/mono", "Memory > Pinned pages")]


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("https://github.com/acme/manual/blob/docs/next/docs/a.md#b", [("docs/a.md", False)]),
        ("See `docs/how-to/a.rst`.", [("docs/how-to/a.rst", False)]),
        (f"{SITE}how-to/a.html#b", [("docs/how-to/a.rst", True)]),
        (f"{SITE}doxygen/html/group___memory.html", []),
        ("See Guide.md", [("docs/Guide.md", True)]),
        ("src/a.cpp, docs/../../a.md, https://github.com/other/repo/blob/main/docs/a.md", []),
    ],
)
def test_without_a_mirror_only_named_files_are_given(body, found):
    published = {"url": SITE, "root": "docs/", "prefixes": PREFIXES, "suffix": ".rst"}
    source = Source(repo="acme/manual", project="Acme", branch="docs/next", docs=["/docs/"], published=published)
    places = find(Docs(source, None), body)
    assert [(place.path, place.weak) for place in places] == found
    assert not any(place.commit or place.section or place.start_line for place in places)


@pytest.mark.parametrize("marks", ['""', "''", "‘’", "„“", "«»"])
def test_a_sentence_is_a_quotation_in_any_quotation_marks(marks):
    sentence = "The widget's speed is never less than zero."
    assert [each.text for each in quotations(f"It's odd: {marks[0]}{sentence}{marks[1]} Isn't it?")] == [sentence]


def test_a_quotation_may_be_wrapped_but_apostrophes_and_inches_start_none():
    assert [each.text for each in quotations('It says "never less\nthan zero" there.')] == ["never less\nthan zero"]
    assert quotations("The users' manual of my 5\" board isn't\nthe same as the vendors' 7\" one.") == []


def test_a_name_of_the_standard_library_is_not_the_docs_own(spec):
    assert not any("defined here" in place.reason for place in find(spec, "Should std::count_teeth throw?"))


def test_a_readme_is_a_firm_place_only_if_the_title_names_it(origin):
    origin.commit({"docs/README.md": "# Acme\n\nRun the installer.\n", "docs/faq.md": "# Questions\n\nAsk away.\n"})
    docs = docs_of(origin)
    assert [place.weak for place in find(docs, "See README.md for my setup.")] == [True]
    assert [place.weak for place in find(docs, "", title="README.md is wrong")] == [False]
