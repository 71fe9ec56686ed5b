"""Say in plain words what is wrong with a sources file."""

import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from triage.input_text import closest, one_line

EXAMPLE = 'Each source starts with the line [[source]], followed by repo = "OWNER/NAME" and project = "NAME"'

# By the first word of pydantic's type of error.
EXPECTED = {
    "string": "text in quotes",
    "bool": "true or false",
    "date": "a date such as 2023-01-01",
    "tuple": 'a list, such as ["one", "two"]',
    "dict": 'a table, such as { key = "value" }',
    "model": 'a table, such as { key = "value" }',
}

# The first pattern that is found in the faulty line gives the advice.
SYNTAX_ADVICE = {
    r"[“”‘’]": 'Use straight quotes (") in place of curly ones',
    r"[\u00a0\u202f]": "It has a no-break space, as copied from a web page. Type its spaces again",
    r"\\": "Write a path with / in place of \\",
    r"^\s*\[source\]": "Write [[source]], with two brackets on each side",
    r"^\s*[\w-]+\s*:": "Write = between a key and its value",
}
GENERAL_ADVICE = 'Write each key once, as key = "text" or key = ["one", "two"], and close every quote and bracket'


def describe_syntax_error(error: tomllib.TOMLDecodeError, text: str) -> str:
    lines = text.rstrip().split("\n")
    position = re.search(r"at line (\d+)", str(error))  # it has none for a fault at the end of the file
    number = min(int(position[1]), len(lines)) if position else len(lines)
    line = lines[number - 1]
    advice = next((words for sign, words in SYNTAX_ADVICE.items() if re.search(sign, line)), GENERAL_ADVICE)
    return f"line {number} cannot be read as TOML: {one_line(line)[:100]}\n{advice}"


def describe_faults(error: ValidationError, data: Mapping[str, Any], keys: Mapping[str, Collection[str]]) -> list[str]:
    """Return a line for each fault. `keys` has the keys of each table of a source, with the source's own under ""."""
    sources = data.get("source")
    if isinstance(sources, dict):
        return ["write [[source]], with two brackets on each side, above the keys of each source"]
    if not (sources and isinstance(sources, list) and all(isinstance(source, dict) for source in sources)):
        return [f"it lists no source. {EXAMPLE}"]
    return [_describe(fault, sources, keys) for fault in error.errors()]


def _describe(fault: ErrorDetails, sources: list[dict[str, Any]], keys: Mapping[str, Collection[str]]) -> str:
    match fault["loc"]:
        case ("source", int(index), *location):
            path = [key for key in location if isinstance(key, str) and key != "[key]"]
            problem = _unknown_key(path, keys) if fault["type"] == "extra_forbidden" else _problem(fault)
            return f"source {sources[index].get('repo') or index + 1}, key {'.'.join(path)}: {problem}"
        case (str(key),) if key in keys:
            return f"write [source.{key}] in place of [{key}]"
        case (key,):
            return f"key {key} belongs to no source. {EXAMPLE}"
    return _problem(fault)


def _problem(fault: ErrorDetails) -> str:
    kind = fault["type"]
    if kind == "value_error":
        return str(fault["ctx"]["error"])
    if kind == "missing":
        return "it is missing"
    if kind == "string_too_short":
        return "it cannot be empty"
    return f"it must be {EXPECTED.get(kind.partition('_')[0], 'another kind of value')}"


def _unknown_key(path: list[str], keys: Mapping[str, Collection[str]]) -> str:
    table, key = ".".join(path[:-1]).strip().lower(), path[-1]
    if table and key in keys[""]:  # TOML gives every line after a [table] to that table
        return f"it belongs to the source itself. Move it above the line [source.{table}]"
    if table not in keys:  # the table's own name is wrong, which has a line of its own
        return "unknown key"
    if meant := closest(key, keys[table]):
        return f"unknown key. Did you mean {meant}?"
    if home := next((name for name, known in keys.items() if key in known), None):
        return f"it belongs under [source.{home}]"
    return f"unknown key. The keys here are {', '.join(keys[table])}"
