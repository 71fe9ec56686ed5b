"""CPU time on the longest and most awkward texts that GitHub allows.

    python -m benchmarks.long_comments          # to judge a thread and read its fix claims
    python -m benchmarks.long_comments pages    # to show it, and the size of the page

The pages are served from a temporary SQLite database, through Django's test client.
"""

import argparse
import os
import tempfile
import time
from datetime import UTC, datetime

import django

from triage.records import Post, Thread
from triage.references import fix_claims
from triage.sources import Source
from triage.status import judge, last_resolution

MAX_TEXT_LENGTH = 65_536
SOURCE = Source(repo="a/b", project="P")
UNITS = ["fixes #1 ", "#1, ", "fixed by ", "a", "a/b", "if ", "closing ", "@a ", "- ", "> ", "[", "`a", "<!--", "#1\n"]
UNITS += ["please ", "not fixed. ", "discussed in call ", "*a", "/pull/1", "thanks, ", "no activity ", "is now ", "<a "]
UNITS += ["![", "```\n", "one of them, and " * 8 + "so on. "]

WIDE_TABLE = "|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "|x|\n" * 2300
PROSE = "The `hipMalloc` page says *one* thing, and [the guide](https://example.org/guide) another.\n\n"
THREADS = {  # the text of the body and of each comment, and the number of comments
    "ordinary prose": (PROSE * 5, 100),
    "wide tables": (WIDE_TABLE, 20),
    "unclosed links": ("[a](" * 2500, 100),
    "a long table header": ("|a" * 2400 + "\n" + "|-" * 2400, 300),
    "long link targets": ("[a](" * 30 + "b" * 9800, 300),
    "unclosed link titles": ('[a](b "' + "[a](b (" * 1400, 300),
    "brackets": ("[" * 9900, 300),
    "nested images": ("![" * 15 + '[a]: @a.b"' * 980, 300),
    "emphasis": ("*a **b _c " * 990, 300),
    "backticks": ("".join("`" * length + "a" for length in range(1, 135)), 300),
    "nested quotations": ("> " * 15 + "a\n" + "b\n" * 4900, 300),
    "nested lists": (("- " * 8 + "a\n") * 550, 300),
    "one long reference": ("[a]: http://a.b/" + "&" * 5000 + "\n\n" + "[a]" * 1600, 300),
    "an unclosed reference": ("[a]: b '" + "c\n" * 4900, 300),
    "many references": ("[a]: b\n" * 1400, 300),
    "bare addresses": ("http://a.b " * 900, 300),
    "broken addresses": ("http://" * 1400, 300),
    "mail addresses": ("mailto:a@" * 1100, 300),
    "entities": ("&#1;&amp" * 1200, 300),
    "HTML comments": ("<!--\n" * 1990, 300),
    "text to escape": ("&" * 65_000, 300),
    "tiny comments": ("a", 10_000),
    "long comments": ((PROSE * 800)[:65_000], 2000),
    "talk of a call": (("a note on a call " + "[a](" * 1900 + "\n"), 100),
}


def seconds_to_judge(unit: str, length: int) -> float:
    text = (unit * length)[: length - 8] + " #1 call"
    comment = Post(author="ana", association="MEMBER", created_at=datetime.now(UTC), body=text)
    start = time.process_time()
    for kind in ("issue", "pull"):
        thread = Thread(repo="a/b", kind=kind, title="", body=text, author="bo", comments=(comment,))
        judge(thread, SOURCE), fix_claims(thread, SOURCE), last_resolution(thread, SOURCE)
    return time.process_time() - start


def measure_judging() -> None:
    print(f"{'repeated':22}{'a quarter':>10}{'whole':>8}")
    for unit in UNITS:
        quarter, whole = seconds_to_judge(unit, MAX_TEXT_LENGTH // 4), seconds_to_judge(unit, MAX_TEXT_LENGTH)
        print(f"{unit!r:22}{quarter:10.2f}{whole:8.2f}", flush=True)


def measure_pages() -> None:
    from django.conf import settings
    from django.test import Client

    from triage.models import Item, Repository
    from triage.models.items import THREAD, Facts
    from triage.services.items.store import store_threads
    from triage.vocabulary import Status

    repository, now = Repository.objects.all()[0], datetime.now(UTC)
    fields = {"repo": repository.name, "number": 1, "kind": "issue", "title": "A", "created_at": now, "updated_at": now}
    store_threads(repository, [Thread(**fields)])
    Item.objects.update(status=Status.FOR_DISCUSSION)
    item_url, project = Item.objects.get().get_absolute_url(), repository.source.project
    pages = {"item": item_url, "item, whole": f"{item_url}?whole", "agenda": f"/agenda/{project}", "digest": "/digest"}
    client = Client(SERVER_NAME=settings.ALLOWED_HOSTS[0])

    def visit(url: str) -> str:
        start = time.process_time()
        response = client.get(url)
        assert response.status_code == 200, (url, response.status_code)
        return f"{time.process_time() - start:.2f} s, {len(response.content) / 1e6:.2f} MB"

    for url in pages.values():  # loads the templates
        visit(url)
    print(f"| thread | comments | {' | '.join(pages)} |\n" + "| --- " * (len(pages) + 2) + "|")
    for name, (text, count) in THREADS.items():
        # The texts differ, so that no cache helps.
        comments = tuple(Post(author="ana", created_at=now, body=f"{text} {number}") for number in range(count))
        Facts.objects.update(thread=THREAD.dump_json(Thread(**fields, body=text, comments=comments)).decode())
        print(f"| {name} | {count:,} | {' | '.join(map(visit, pages.values()))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", nargs="?", choices=["judging", "pages"], default="judging")
    if parser.parse_args().what == "judging":
        measure_judging()
        return
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(DJANGO_SETTINGS_MODULE="triage.settings", TRIAGE_DATA_DIR=folder)
        django.setup()
        from triage.services.database.setup import prepare

        prepare()
        measure_pages()


if __name__ == "__main__":
    main()
