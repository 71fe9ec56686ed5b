"""A public source that is tied in every way to a private one, all of whose names and text hold the word "canary"."""

from tests.support import NOW, make_item, post
from triage.models import Analysis, Item, Job, Passage, Place, Repository, Section
from triage.models.analysis import TEXT_FIX
from triage.models.github import Sighting
from triage.models.releases import MissingBackport, ReleaseLine, Shipment
from triage.records import Location, TextFix
from triage.services.database.setup import register_sources
from triage.services.items.decide import Changes, decide
from triage.services.items.recompute import recompute
from triage.services.items.store import mark_gone
from triage.sources import Source, Sources

PUBLIC, PRIVATE, FORMER, ALONE = "acme/manual", "acme/canary-docs", "acme/canary-old", "acme/canary-lab"
COMMIT = "c" * 40
TITLE = "Allocating pinned buffers misbehaves"
RELEASED = {"docs": ["/docs/"], "release_branches": ["stable"], "release_tags": "v*"}
OPEN_PLACE = Location(repo=PUBLIC, path="docs/guide.md", section="Memory", commit=COMMIT, start_line=1, end_line=5)
SECRET_PLACE = Location(repo=PRIVATE, path="docs/canary.md", section="Canary", commit=COMMIT, start_line=1, end_line=5)


def configure(settings):
    """One private source shares its project with the public one, and the other has a project to itself."""
    settings.FILE_SOURCES = Sources(
        Source(repo=ALONE, project="Canary", working_group=True, **RELEASED),
        Source(repo=PUBLIC, project="Acme", docs_in=[PRIVATE], moved_to={"repo": PRIVATE}, **RELEASED),
        Source(repo=PRIVATE, project="Acme", former_names=[FORMER], **RELEASED),
    )
    register_sources()
    Repository.objects.update(private=True)
    Repository.objects.filter(source_name=PUBLIC).update(private=False)


def fill(repo, word, places, user):
    """Give a source docs, a release, and items 1 to 4: an issue, an open and a merged pull request, a deleted issue."""
    repository, own = Repository.objects.named(repo), places[-1]
    spam = post("eve", "Discussed on the call: could you buy pills?", hidden="spam")
    text = {"repo": repo, "places": places, "author": f"{word}-fan", "comments": (post("ada", f"A {word} reply"), spam)}
    issue = make_item(1, title=f"{TITLE} {word}", body=word, doubtful=True, **text)
    make_item(2, kind="pull", title=f"Mend the {word}", body=word, reviews=(spam,), **text)
    merged = make_item(3, kind="pull", state="merged", title=f"Mended the {word}", **text)
    make_item(4, title=f"Withdrawn {word}", **text)
    mark_gone(repository, [4], "deleted")
    decide(user, [issue], Changes(category="clarification", priority="high"))
    Section.objects.create(repo=repo, commit=COMMIT, path=own.path, heading=own.section, start_line=1, end_line=5)
    for place in Place.objects.filter(repo=repo):
        Passage.objects.get_or_create(key=place.passage_key, text=f"The {word} passage")
    tag = {"name": f"v1-{word}", "commit": COMMIT, "tagged_at": NOW.isoformat()}
    ReleaseLine.objects.create(repository=repository, tags_json=[tag], branches=["stable"])
    Shipment.objects.create(item=merged, repository=repository)
    MissingBackport.objects.create(item=merged, branch="stable", merged_at=NOW)


def tie(user):
    """Add the public items 5 to 9, each of which leads to the private source in its own way."""
    private = Repository.objects.named(PRIVATE)
    make_item(5, repo=PUBLIC, places=[SECRET_PLACE, OPEN_PLACE])
    make_item(5, repo=PRIVATE, kind="pull", title="Canary fix", body=f"Fixes {PUBLIC}#5")
    make_item(6, repo=PRIVATE, title="Canary report", body=f"Fixed by {PUBLIC}#3")

    duplicate = make_item(6, repo=PUBLIC)
    decide(user, [duplicate], Changes(duplicate_of=f"{PRIVATE}#1"))
    decide(user, [duplicate], Changes(add_place={"repo": PRIVATE, "path": SECRET_PLACE.path}))
    decide(user, [make_item(7, repo=PRIVATE, title="Canary again")], Changes(duplicate_of=f"{PUBLIC}#1"))

    quoting = make_item(7, repo=PUBLIC)
    words = dict.fromkeys(("subject", "path", "before", "after"), "canary")
    text_fix = TextFix(repo=PRIVATE, commit=COMMIT, committed_at=NOW, **words)
    Analysis.objects.filter(item=quoting).update(text_fix_json=TEXT_FIX.dump_python(text_fix, mode="json"))
    Shipment.objects.create(item=quoting, repository=private, tag="v1-canary")

    failed = make_item(8, repo=PUBLIC)
    Analysis.objects.filter(item=failed).update(error=f"mirrors/{PRIVATE}.git cannot be read.")
    recompute([quoting.id, failed.id])

    moved = make_item(9, repo=PUBLIC)
    mark_gone(moved.repository, [9], "transferred")
    Sighting.objects.create(item=moved, read_at=NOW, moved_to=f"{PRIVATE}#1")

    for name, key in [("collect", PRIVATE), ("analyze", PUBLIC), ("learn", "")]:
        Job.objects.update_or_create(name=name, key=key, defaults={"error": f"{PRIVATE} is away.", "failures": 5})
    assert Item.objects.find(PUBLIC, 7).status == "probably_fixed"
