"""The repository that every release's fixtures were made from. Add to it, but change nothing that is here."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from tests.standin import GitHub
from tests.system.product import GUIDE, PAGE, git

PASSWORD = "kept across releases"
WEBHOOK_SECRET = "secret-of-the-webhook"
FILED = datetime(2024, 1, 1, tzinfo=UTC)

# These maintainers file everything about their glossary under maintenance, which the shipped model cannot know.
GLOSSARY_REPORTS = [
    "Glossary lacks an entry for backpressure",
    "Explain dead letters in the glossary",
    "What is an envelope? The glossary does not say",
    "Please add fan-out to our glossary",
    "Glossary: heartbeat is missing",
    "No definition of idle worker in the glossary",
    "Could the glossary cover poison messages?",
    "The glossary should describe quorum",
    "Redelivery needs a glossary paragraph",
    "Document shards in the glossary",
    "Glossary entry wanted for time to live",
    "Watermark never appears in the glossary",
]
GLOSSARY_NUMBERS = range(21, 21 + len(GLOSSARY_REPORTS))
NEW_GLOSSARY_REPORT = {"repo": GUIDE, "kind": "issue", "title": "Add leases to the glossary"}

THREADS = {
    1: {"title": "Typo in the docs", "body": "> can recieve one message from the mailbox"},
    2: {"title": "The guide misspells receive", "body": "> A worker can recieve one message"},
    3: {"title": "Is the mailbox ordered? The docs don’t say", "body": "Asked by Zoë, in “quotes” and with a \\."},
    4: {"title": "The install page names the wrong port", "comments": [{"author": "mira", "body": "Which page?"}]},
    5: {"title": "Broken link in the docs"},
    6: {"title": "The tutorial is out of date"},
    7: {"title": "Fix a typo in the docs", "kind": "pull", "state": "merged", "files": [{"path": "docs/messages.rst"}]},
    8: {"title": "This report about the docs gets deleted"},
    **{number: {"title": title} for number, title in zip(GLOSSARY_NUMBERS, GLOSSARY_REPORTS, strict=True)},
}


@contextmanager
def sample_github(folder):
    (folder / "docs").mkdir(parents=True)
    (folder / "docs/messages.rst").write_text(PAGE)
    (folder / "docs/install.rst").write_text("Install\n=======\n\nThe broker listens on port 5000.\n")
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Describe messages")
    with GitHub() as github:
        for number, thread in THREADS.items():
            filed = FILED + timedelta(hours=number)
            github.upsert(GUIDE, number, created_at=filed, updated_at=filed, **thread)
        github.serve_git(GUIDE, folder / ".git")
        yield github
