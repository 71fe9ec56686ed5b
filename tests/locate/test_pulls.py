from tests.locate.samples import FILLER, MANUAL, SPEC, docs_of
from triage.doctree import Docs
from triage.locate import locate
from triage.locate.pulls import MAX_PASSAGES
from triage.records import ChangedFile, Thread
from triage.sources import Source

PULL = Thread(repo="acme/manual", kind="pull", title="Edit")


def places(origin, before, after):
    base, head = origin.commit(before), origin.commit(after)
    docs = docs_of(origin)
    return locate(PULL, [docs], diff=docs.mirror.diff(base, head))


def test_touched_sections_come_with_their_lines_before_the_change(origin):
    edited = "# Install\n\nRun the installer.\nWait.\nRelax.\n\n## Drivers\n\nRestart afterwards.\n"
    found = places(origin, MANUAL, {"docs/install.md": edited, "src/main.c": "int main;\n"})
    assert {(place.section, place.start_line, place.end_line, place.reason, place.quotes) for place in found} == {
        ("Install", 1, 4, "adds 2 lines here", ()),
        ("Install > Drivers", 5, 7, "changes line 7", ("Reboot afterwards.",)),
    }
    assert {place.commit for place in found} == {origin.git("rev-parse", "HEAD~")}


def test_a_long_section_is_cut_to_the_changed_lines(origin):
    edited = FILLER.replace("number1 ", "one ").replace("number70 ", "seventy ")
    found = places(origin, {"docs/a.md": FILLER}, {"docs/a.md": edited})
    assert [(place.start_line, place.end_line) for place in found] == [(1, 13), (131, 151)]


def test_a_line_that_recurs_is_known_by_what_precedes_it(origin):
    text = "# A\n\nfirst\nzero\n\nsecond\n{}\n"
    (place,) = places(origin, {"docs/a.md": text.format("zero")}, {"docs/a.md": text.format("one")})
    assert place.quotes == ("second\nzero",)


def test_added_removed_moved_and_binary_files_are_named(origin):
    changes = {"docs/new.md": "# New\n", "docs/memory.rst": None, "docs/a.png": b"\0b", "docs/kernels.md": None}
    found = places(origin, MANUAL | {"docs/a.png": b"\0a"}, changes | {"docs/launch.md": MANUAL["docs/kernels.md"]})
    assert {place.path: (place.reason, place.start_line) for place in found} == {
        "docs/new.md": ("adds this file", None),
        "docs/memory.rst": ("removes this file", None),
        "docs/launch.md": ("moves a page to this file", None),
        "docs/a.png": ("changes this file", None),
    }


def test_a_header_is_placed_under_the_section_that_includes_it(origin):
    (place,) = places(origin, SPEC, {"docs/headers/gear.h": SPEC["docs/headers/gear.h"].replace("int", "long")})
    assert place.section == "Runtime > Gears > gear.h"


def test_a_huge_change_names_every_file_but_not_every_passage(origin):
    paths = [f"docs/page{n}.md" for n in range(MAX_PASSAGES + 10)]
    found = places(origin, dict.fromkeys(paths, "# A\n\nold\n"), dict.fromkeys(paths, "# A\n\nnew\n"))
    assert sorted(place.path for place in found) == sorted(paths)
    assert sum(place.start_line is not None for place in found) == MAX_PASSAGES


def test_without_a_diff_its_doc_files_are_given_most_changed_first():
    files = (ChangedFile(path="docs/a.md"), ChangedFile(path="a.c"), ChangedFile(path="docs/b.md", additions=9))
    docs = Docs(Source(repo="acme/manual", project="Acme", docs=["/docs/"]), None)
    found = locate(Thread(repo="ACME/manual", kind="pull", title="Edit", files=files), [docs])
    assert [(place.path, place.commit) for place in found] == [("docs/b.md", None), ("docs/a.md", None)]
