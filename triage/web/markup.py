"""Other people's text as safe HTML."""

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

_PARSER = MarkdownIt("js-default", {"breaks": True}).disable("image")


def markdown(text: str) -> SafeString:
    return mark_safe(nh3.clean(_PARSER.render(text)))
