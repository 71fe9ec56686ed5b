"""Threads for tests that need many, with every kind, state and part among them."""

from datetime import UTC, datetime, timedelta

START = datetime(2024, 1, 1, tzinfo=UTC)


def fill(github, repo, count, start=1, **fields):
    for number in range(start, start + count):
        filed = START + timedelta(hours=number)
        dates = {"created_at": filed, "updated_at": filed + timedelta(minutes=30)}
        thread = _pull(number) if number % 2 else _issue(number)
        github.upsert(repo, number, **thread | dates | fields)


def _issue(number):
    is_open = number % 3 == 1
    return {
        "title": f"The guide misspells receive on page {number}",
        "body": "It says recieve, which is a typo.",
        "state": "open" if is_open else "closed",
        "state_reason": None if is_open else "completed",
        "labels": ["documentation"] * (number % 4 == 0),
        "comments": [{"author": "mira", "association": "MEMBER", "body": "Thanks, confirmed."}] * (number % 5),
    }


def _pull(number):
    return {
        "kind": "pull",
        "title": f"Fix a typo in chapter {number}",
        "body": f"Fixes #{number + 1}",
        "closes": [number + 1],
        "state": ["open", "merged", "closed"][number % 3],
        "author": "contributor",
        "files": [{"path": f"docs/chapter{number}.rst"}],
        "reviews": [{"author": "mira", "association": "MEMBER", "state": "APPROVED"}] * (number % 4 == 1),
    }
