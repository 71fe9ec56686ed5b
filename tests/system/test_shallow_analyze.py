import json
import subprocess

import pytest

from tests.system.product import GUIDE, PAGE, SOURCES, git

pytestmark = pytest.mark.slow


def test_analyze_fetches_a_shallow_sources_commits_and_answers_line_by_line(make_site, origin):
    git(origin, "switch", "--create", "fix")
    (origin / "docs/messages.rst").write_text(PAGE.replace("recieve", "receive"))
    git(origin, "commit", "--all", "-m", "Fix a typo")
    git(origin, "switch", "main")
    base, head = subprocess.check_output(["git", "-C", origin, "rev-parse", "main", "fix"], text=True).split()
    site = make_site()
    (site.folder / "sources.toml").write_text(SOURCES.replace("docs =", "shallow = true\ndocs ="))
    pull = {"repo": GUIDE, "kind": "pull", "title": "Fix a typo", "base_sha": base}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*site.program, "analyze"], env=site.env, **pipes) as process:
        sections = []
        for commit in ("c" * 40, head):
            print(json.dumps(pull | {"head_sha": commit}), file=process.stdin, flush=True)
            sections.append([place["section"] for place in json.loads(process.stdout.readline())["places"]])
    assert sections == [[], ["Messages"]]
