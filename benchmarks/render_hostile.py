"""Times the rendering of text that is made to be slow: short pieces of markup, repeated up to the limits.

python -m benchmarks.render_hostile
"""

import time

from triage.render import FileContexts, Mark, PassageContext, render_passage
from triage.render.passage import MAX_PASSAGE_LENGTH

PIECES = {
    "a.adoc": [
        *("*a ", "_a ", "*+a+ ", "<<a,", "pass:[", "[a]#", "^a", "* a\n", "|===\n" + "|" * 40, "a::\n", "{a}"),
        *("latexmath:[a] ", "code:", " ", "a\n\n", "--\n"),
    ],
    "a.rst": [
        *("*a ", "`a ", ":a:", "a-", "a_ ", ":a:`a` ", ".. a::\n\n a\n\n", "- a\n", "- - - - a\n", "a\n\n", "a\n a\n"),
        *("a\n====\n\n", "== ==\na  a\n", "+-+\n|a|\n", "/a", "a", "-a  a\n", ".. note:: .. note:: a\n\n"),
    ],
    "a.md": ["[", "*a ", "[a](", "> ", "- a\n", "|a\n", "`", "{a}", "```{note}\na\n```\n", "http://a ", "a\n\n"],
    "a.h": ["/** a */\na\n", "/// @see a\n", "///\n/// a\n"],
}


def seconds(path, text):
    began = time.process_time()
    context = PassageContext(FileContexts(path, text).lead(text.count("\n")), (("{a}", "*a " * 50),))
    render_passage(path, text, context, [Mark(0, len(text))])
    return time.process_time() - began


def texts(piece):
    for length in (700, 1500, 2900, 9000, MAX_PASSAGE_LENGTH):
        line = piece * (min(length, 2900) // len(piece))
        yield "\n\n".join([line] * (length // (len(line) + 2) or 1))


if __name__ == "__main__":
    for path, pieces in PIECES.items():
        for piece in pieces:
            print(f"{max(seconds(path, text) for text in texts(piece)):.2f} s  {path}  {piece[:24]!r}", flush=True)
