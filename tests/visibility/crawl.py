"""Ask every route of the URLconf, with every combination of the given parameters."""

import re
from itertools import product
from urllib.parse import quote

from django.urls import URLResolver, get_resolver

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
REGEX_GROUP = re.compile(r"\(\?P(<\w+>)[^)]*\)")
CHANGING = re.compile(  # CSRF tokens, times and ages
    r'\b[A-Za-z0-9]{64}\b|"age_seconds": ?\d+|\d\d:\d\d:\d\d[.\d]*|<time .*?</time>|\d+ minutes?\b'
)


def routes(patterns=None, prefix="/"):
    """Return each route as a template, such as /items/<owner>/<name>/<int:number>."""
    found = []
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + REGEX_GROUP.sub(r"\1", str(entry.pattern)).strip("^$")
        found += routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]
    return list(dict.fromkeys(found))


def addresses(route, repos, values):
    """Fill in a route for each of the repositories. A parameter that has no values gets 1."""
    names = PARAMETER.findall(route)
    for repo in repos if "owner" in names else repos[:1]:
        owner, name = repo.split("/")
        choices = values | {"owner": [owner], "name": [name], "repo": [name]}
        for chosen in product(*(choices.get(each, [1]) for each in names)):
            yield PARAMETER.sub("{}", route).format(*(quote(str(value)) for value in chosen))


def answer(response):
    """Return the status, any redirect and the body as one text, without what differs from request to request."""
    body = b"".join(response.streaming_content) if response.streaming else response.content
    text = f"{response.status_code} {response.get('Location', '')}\n{body.decode()}"
    return CHANGING.sub("", text)
