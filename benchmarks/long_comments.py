"""CPU time to judge a thread and read its fix claims, on the longest texts that GitHub allows."""

import time
from datetime import UTC, datetime

from triage.records import Post, Thread
from triage.references import fix_claims
from triage.sources import Source
from triage.status import judge, last_resolution

LONGEST_TEXT = 65_536
SOURCE = Source(repo="a/b", project="P")
UNITS = ["fixes #1 ", "#1, ", "fixed by ", "a", "a/b", "if ", "closing ", "@a ", "- ", "> ", "[", "`a", "<!--", "#1\n"]
UNITS += ["please ", "not fixed. ", "discussed in call ", "*a", "/pull/1", "thanks, ", "no activity ", "is now ", "<a "]
UNITS += ["![", "```\n"]


def seconds(unit: str, length: int) -> float:
    text = (unit * length)[: length - 8] + " #1 call"
    comment = Post(author="ana", association="MEMBER", created_at=datetime.now(UTC), body=text)
    start = time.process_time()
    for kind in ("issue", "pull"):
        thread = Thread(repo="a/b", kind=kind, title="", body=text, author="bo", comments=(comment,))
        judge(thread, SOURCE), fix_claims(thread), last_resolution(thread, SOURCE)
    return time.process_time() - start


if __name__ == "__main__":
    print(f"{'repeated':22}{'a quarter':>10}{'whole':>8}")
    for unit in UNITS:
        print(f"{unit!r:22}{seconds(unit, LONGEST_TEXT // 4):10.2f}{seconds(unit, LONGEST_TEXT):8.2f}", flush=True)
