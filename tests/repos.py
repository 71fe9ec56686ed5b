"""Real git repositories for tests to mirror."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

from triage.git.mirror import Mirror
from triage.sources import Source


class Origin:
    """A repository with a clock that moves a day with each commit."""

    def __init__(self, folder):
        self.folder = folder
        self.now = datetime(2024, 1, 1, tzinfo=UTC)
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main", "--template=")
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")

    def git(self, *arguments, by="Ada", email=None):
        person = {"NAME": by, "EMAIL": email or f"{by.lower()}@example.org", "DATE": self.now.isoformat()}
        environment = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in person.items()}
        environment |= {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(["git", *arguments], cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def head(self):
        return self.git("rev-parse", "HEAD")

    def record(self, *arguments, **who):
        """Run a command that makes a commit, a day later."""
        self.now += timedelta(days=1)
        self.git(*arguments, **who)
        return self.head()

    def commit(self, files, message="Edit the docs", **who):
        """Write the files, or remove those that are None."""
        for name, content in files.items():
            path = self.folder / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")
        return self.record("commit", "--allow-empty", "--message", message, **who)

    def replace(self, name, old, new, message="Edit the docs", **who):
        text = (self.folder / name).read_text()
        assert old in text
        return self.commit({name: text.replace(old, new)}, message, **who)

    def branch(self, name, start="HEAD"):
        self.git("switch", "--quiet", "--force-create", name, start)

    def switch(self, name):
        self.git("switch", "--quiet", name)

    def merge(self, branch, message, **who):
        return self.record("merge", "--no-ff", "--message", message, branch, **who)

    def mirror(self, name="mirror.git", **keys):
        source = Source(**{"repo": "acme/manual", "project": "Acme", "docs": ["/docs/"]} | keys)
        mirror = Mirror(self.folder.parent / name, self.folder.as_uri(), source)
        mirror.update()
        return mirror


def prose(topic, sentences=12):
    return "".join(
        f"The {topic} guide explains step {n} of the {topic} work in {n * 7} words.\n" for n in range(sentences)
    )
