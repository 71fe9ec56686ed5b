"""Read stored digests, leaving out what the current reader may not see today."""

import re
from urllib.parse import unquote

from triage.digest.contents import Contents, DigestLine
from triage.digest.lines import in_words, without_owner
from triage.models import Item, Place, Repository
from triage.models.digests import Digest
from triage.models.sources import all_sources
from triage.models.visibility import current_reader

LINE_URL = re.compile(
    r"/(?:items/(?P<repo>[^/]+/[^/]+)/(?P<number>\d+)|map/(?P<docs>[^/]+/[^/]+)|defects\?repo=(?P<linted>[^&]+))"
)


class DigestArchive:
    """Reads past digests for one request. A line is known by its URL, and a digest's sources by its `read_until`."""

    def __init__(self) -> None:
        self.repositories = Repository.objects.by_name()
        self.withheld = {
            name
            for name, repository in self.repositories.items()
            if not (repository.active and current_reader().may_see(repository))
        }

    def subject(self, digest: Digest) -> str:
        contents = self._without_withheld_sources(digest)
        return contents.subject if contents.abridged else digest.subject

    def contents(self, digest: Digest) -> Contents:
        contents = self._without_withheld_sources(digest)
        keys = {line.url: key for line in contents.lines if (key := self._item_key(line))}
        items = Item.objects.present().numbered(keys.values())
        present = set(items.values_list("repository", "number"))
        contents.remove_lines({url for url, key in keys.items() if key not in present})

        places = Place.objects.filter(item__in=items).values_list("item__repository", "item__number", "repo")
        in_withheld_docs = {(repository, number) for repository, number, repo in places if self._is_withheld(repo)}
        quoting = items.numbered(keys[line.url] for line in contents.lines if line.url in keys and "“" in line.note)
        moderated = {
            (item.repository_id, item.number) for item in quoting.select_related("facts") if _has_hidden_post(item)
        }
        for line in contents.lines:
            if line.url not in keys:
                continue
            if contents.abridged or keys[line.url] in in_withheld_docs:
                line.place = line.quote = line.note = ""
            line.facts[1:] = [fact for fact in line.facts[1:] if not self._names_withheld_item(fact)]
            if self._names_withheld_item(line.note) or keys[line.url] in moderated:
                line.note = ""
        return contents

    def _without_withheld_sources(self, digest: Digest) -> Contents:
        """Drop the figures too if the digest covered such a source, since its share of them is not stored."""
        contents = Contents.model_validate(digest.contents)
        covered = {*digest.read_until, *filter(None, map(_repository_name, contents.lines))}
        sources = [all_sources()[name] for name in covered if name in all_sources()]
        docs = {home.repo for source in sources for home in all_sources().docs_for(source)}
        if not any(map(self._is_withheld, covered | docs)):
            return contents

        projects = {self.repositories[name.lower()].project for name in covered if not self._is_withheld(name)}
        contents.scope = in_words(name for name in all_sources().projects if name in projects) or "The"
        contents.abridged, contents.narrowed_to, contents.figures = True, "", {}
        contents.warnings, contents.notices, contents.changes = [], [], []
        for listing in contents.listings:
            listing.total, listing.url = len(listing.lines), listing.url.partition("?")[0]
        contents.remove_lines({line.url for line in contents.lines if self._is_withheld(_repository_name(line))})
        return contents

    def _is_withheld(self, name: str) -> bool:
        return name.lower() in self.withheld or name.lower() not in self.repositories

    def _item_key(self, line: DigestLine) -> tuple[int, int] | None:
        url = LINE_URL.match(line.url)
        return (self.repositories[url["repo"].lower()].id, int(url["number"])) if url and url["number"] else None

    def _names_withheld_item(self, text: str) -> bool:
        named = {name.lower() for name in re.findall(r"([\w.-]+)#", text)}
        return any(without_owner(name) in named for name in self.withheld)


def _has_hidden_post(item: Item) -> bool:
    """A line's note may quote a comment that has been hidden since."""
    return any(post.hidden for post in (*item.thread.comments, *item.thread.reviews))


def _repository_name(line: DigestLine) -> str:
    url = LINE_URL.match(line.url)
    return unquote(url["repo"] or url["docs"] or url["linted"]) if url else ""
