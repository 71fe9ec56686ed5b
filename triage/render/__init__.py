"""A passage of the docs as safe HTML.

    definitions = Definitions.of({path: text, ...})                  # once for a tree
    context = FileContexts(path, file_text, definitions).of(10, 25)  # in a job; store `context.as_json()`
    html = render_passage(path, lines_10_to_25, context, [Mark(4, 9, "added")])

Pages call `triage.web.display.passages.PassageView`, which adds the source view.
"""

from triage.render.context import Definitions, FileContexts, PassageContext
from triage.render.marks import Mark
from triage.render.passage import render_passage

__all__ = ["Definitions", "FileContexts", "Mark", "PassageContext", "render_passage"]
