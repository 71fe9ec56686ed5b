import re
from html import unescape

import nh3

from triage.render import Definitions, FileContexts, Mark, render_passage


def rendered(path, text, start=1, end=10_000, *, marked=(), others=None):
    """Some lines of a file as HTML, without the titles that pointing shows."""
    context = FileContexts(path, text, Definitions.of({path: text, **(others or {})})).of(start, end)
    passage = "\n".join(text.split("\n")[start - 1 : end])
    marks = [Mark(passage.rindex(words), passage.rindex(words) + len(words)) for words in marked]
    html = render_passage(path, passage, context, marks)
    return re.sub(r' (?:title|rel)="[^"]*"|</?(?:data|tbody|wbr)\b[^>]*>', "", html)


def visible(html):
    return " ".join(unescape(nh3.clean(html.replace("<", " <"), tags=set())).split())
