from datetime import timedelta

import pytest

from triage.doctree.excerpts import Excerpts

PAGE = "docs/page.md"
GITHUB = "users.noreply.github.com"


def write(origin, by, email, lines=1):
    page = origin.folder / PAGE
    text = page.read_text() if page.exists() else ""
    origin.commit({PAGE: text + "".join(f"Line {len(text)}.{n}\n" for n in range(lines))}, by=by, email=email)


def ask(origin, **keys):
    mirror = origin.mirror(**keys)
    return Excerpts(mirror, mirror.tip()).at(mirror.tip(), PAGE, 1, 100, None, with_history=True).ask


def names(origin, **keys):
    return [person.name for person in ask(origin, **keys)]


@pytest.mark.parametrize(
    ("signatures", "name"),
    [
        ([("Zoë Quill", "zq@old.example"), ("Zoe Quill", "zoe@new.example")], "Zoe Quill"),
        ([("Quill, Zoe M.", "zq@old.example"), ("zoe quill", "zoe@new.example")], "zoe quill"),
        ([("Zoe Quill", "ZQ@work.example"), ("zquill", "zq@work.example")], "Zoe Quill"),
        ([("Zoe Quill", f"7+zq@{GITHUB}"), ("Zoe Quill", "zoe@work.example")], "@zq"),
        ([("Z", f"7+before@{GITHUB}"), ("Zoe", f"7+after@{GITHUB}")], "@after"),
        ([("ZQuill", "zoe@home.example"), ("Zoe", f"zquill@{GITHUB}")], "@zquill"),
        ([("zquill", "zoe@home.example"), ("Zoe Quill", "zquill@work.example")], "Zoe Quill"),
        ([("Zoe Quill", "a@x.example"), ("Zoe Quill", "b@x.example"), ("zozo", "b@x.example")], "Zoe Quill"),
    ],
)
def test_one_person_is_listed_once_with_all_their_lines(origin, signatures, name):
    for signature in signatures:
        write(origin, *signature)
    ((listed, reason),) = [(person.name, person.reason) for person in ask(origin)]
    assert listed == name and reason.startswith(f"wrote {len(signatures)} of")


@pytest.mark.parametrize(
    "signatures",
    [
        [("alex", "a@one.example"), ("alex", "b@two.example")],
        [("Zoe Quill", "build@ci.example"), ("Ian Marsh", "build@ci.example")],
        [("Zoe Quill", "zoe@x.example"), ("Zoe Marsh", "marsh@x.example")],
    ],
)
def test_different_people_stay_apart(origin, signatures):
    for signature in signatures:
        write(origin, *signature)
    assert len(ask(origin)) == 2


@pytest.mark.parametrize("shallow", [False, True])
def test_the_mailmap_joins_and_names_people(origin, shallow):
    write(origin, "Zoe Quill", "zq@old.example")
    write(origin, "Z. Marsh", "zm@new.example")
    origin.commit({".mailmap": "Zoe Marsh <zm@new.example> <zq@old.example>\r\nZoe Marsh <zm@new.example>\r\n"})
    assert names(origin, shallow=shallow) == ["Zoe Marsh"]


def test_someone_still_active_comes_before_a_greater_writer_who_left(origin):
    write(origin, "Ian Marsh", "ian@x.example", lines=20)
    write(origin, "Zoe Quill", "zoe@x.example", lines=2)
    origin.now += timedelta(days=500)
    origin.commit({"src/a.c": "int a;\n"}, by="Zoe Quill", email="zoe@new.example")
    assert [(person.name, person.reason) for person in ask(origin)] == [
        ("Zoe Quill", "wrote 2 of these lines, last in January 2024"),
        ("Ian Marsh", "wrote 20 of these lines, last in January 2024; no commit here since January 2024"),
    ]


def test_an_owner_who_is_named_twice_is_listed_once(origin):
    origin.commit({"CODEOWNERS": "/docs/ @Zoe @ian @zoe\n", PAGE: "One\n"})
    assert names(origin) == ["@zoe", "@ian"]
