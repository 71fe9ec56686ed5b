"""Model-labelled commits of public repositories, which are learned as pull requests of one commit each."""

import csv
from collections.abc import Iterator, Mapping

from triage.classify.corpus import DATA, Example
from triage.git.mirror import PARENT, Mirror
from triage.records import Thread
from triage.sources import Source
from triage.vocabulary import Category

LABELS = DATA / "labelled_commits.csv"
WEIGHT = 0.5  # a commit is smaller than a pull request, and says less of its purpose
# It has labelled commits, but need not be in the sources file.
VULKAN = Source(repo="KhronosGroup/Vulkan-Docs", project="Vulkan", docs_only=True)


def commit_labels() -> list[dict[str, str]]:
    with LABELS.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def labelled_commits(mirrors: Mapping[str, Mirror]) -> Iterator[Example]:
    """Yield an example for each labelled commit that its repository's mirror has."""
    for row in commit_labels():
        if (mirror := mirrors.get(row["repo"])) and (commit := mirror.resolve(row["commit"])):
            headers, _, message = mirror.read(commit).partition("\n\n")
            title, _, body = message.partition("\n\n")
            diff = mirror.diff(PARENT.findall(headers)[0], commit)
            files = tuple(change.file for change in diff.files) if diff else ()
            yield Example(
                Thread(repo=row["repo"], kind="pull", title=" ".join(title.split()), body=body.strip(), files=files),
                mirror.source,
                Category(row["category"]),
                Category(row["also"]) if row["also"] else None,
                diff,
                weight=WEIGHT,
                overlaps=frozenset(map(int, row["overlaps"].split())),
            )
