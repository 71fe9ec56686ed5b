"""Reply templates: Markdown with placeholders, in which a sentence is left out if one of its own has no value."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from triage.drafts.reply import CloseReason, Draft, ReplyAction
from triage.input_text import closest
from triage.records import Thread

PLACEHOLDERS = {
    "reporter": "a mention of the author, unless that is you or a bot",
    "fix": "the merged pull requests, or the commit",
    "fix_title": "the title of the first of them",
    "open_fix": "the open pull requests",
    "release": "the first release that held the fix",
    "unreleased": "“not in a release yet”, if that is so",
    "published": "a link to the published section, once it shows the fix",
    "passage": "a link to the source of the text at fault",
    "original": "the item that this one duplicates",
    "missing": "what the report lacks, such as “a link to the page”",
    "question": "what the reporter was asked",
    "asked_on": "the day on which they were asked",
    "new_home": "a link to where the docs have moved",
}
_CODE_OR_PLACEHOLDER = re.compile(r"`[^`]*`|\{(\w+)\}")
_SENTENCE_END = re.compile(r"(?<=[.!?] )(?=[A-Z{])")


@dataclass(frozen=True)
class DraftTemplate:
    """A built-in template or a saved reply. Its draft has the placeholders."""

    name: str
    title: str
    draft: Draft
    kind: str = ""  # of the threads that it is for, unless it is for both
    needs: str = ""  # the placeholder without which it makes no sense

    def suits(self, thread: Thread, values: Mapping[str, str]) -> bool:
        is_possible = thread.state == "open" or self.draft.action == ReplyAction.COMMENT
        return is_possible and self.kind in ("", thread.kind) and bool(not self.needs or values[self.needs])

    def fill(self, values: Mapping[str, str]) -> Draft:
        paragraphs = (_filled(paragraph, values) for paragraph in self.draft.body.split("\n\n"))
        return Draft("\n\n".join(filter(None, paragraphs)), self.draft.action, self.draft.close_reason)


def _built_in() -> Iterator[DraftTemplate]:
    for name, table in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        reason = CloseReason(table["close"]) if "close" in table else None
        draft = Draft(table["body"], ReplyAction.CLOSE if reason else ReplyAction.COMMENT, reason)
        yield DraftTemplate(name, table["title"], draft, table.get("kind", ""), table.get("needs", ""))


BUILT_IN = {wording.name: wording for wording in _built_in()}


def check_placeholders(body: str) -> None:
    """Raise a ValueError for a placeholder that does not exist, which would be posted as it is."""
    for name in _names_in(body):
        if name not in PLACEHOLDERS:
            meant = closest(name, PLACEHOLDERS)
            advice = f"Did you mean {{{meant}}}?" if meant else "If it is code, put it between backticks."
            raise ValueError(f"{{{name[:40]}}} is not a placeholder. {advice}")


def _filled(paragraph: str, values: Mapping[str, str]) -> str:
    lines = []
    for line in paragraph.split("\n"):
        kept = [each for each in _SENTENCE_END.split(line) if all(values.get(name) for name in _names_in(each))]
        if kept:
            lines.append("".join(_substituted(sentence, values) for sentence in kept).rstrip())
    return "\n".join(lines)


def _substituted(sentence: str, values: Mapping[str, str]) -> str:
    return _CODE_OR_PLACEHOLDER.sub(lambda found: values[found[1]] if found[1] else found[0], sentence)


def _names_in(text: str) -> list[str]:
    return [name for name in _CODE_OR_PLACEHOLDER.findall(text) if name]
