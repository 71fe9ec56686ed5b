"""Say what is wrong with a form or an address in the page's own words, never in a validator's."""

from typing import Any

from django import forms
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from triage.input_text import one_line

MALFORMED = "The page sent something that cannot be read. Reload it, and try again."
MAX_QUOTED_LENGTH = 60

# What the pages call the fields that a person fills in. Any other comes from the page itself.
FIELD_NAMES = {
    "category": "category",
    "status": "status",
    "priority": "priority",
    "owner": "owner",
    "duplicate_of": "item that it duplicates",
    "snooze": "day",
    "note": "note",
    "title": "title",
    "kind": "outcome",
    "sentence": "sentence",
    "until": "day or version",
    "address": "address",
    "paths": "list of paths",
}

# By Django's code for the fault.
FORM_FAULTS = {
    "required": "Fill this in.",
    "max_length": "This may have %(limit_value)d characters at most.",
    "invalid_choice": "That is no longer offered. Choose again.",
    "invalid_list": "Choose among those offered.",
    "null_characters_not_allowed": "This has an invisible character that cannot be stored. Type it again.",
}


class PlainWords(forms.BaseForm):
    """A form whose fields' faults are told in our words."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        use_plain_words(self)


def use_plain_words(form: forms.BaseForm) -> None:
    for field in form.fields.values():
        field.error_messages = {**field.error_messages, **FORM_FAULTS}


def in_words(error: ValueError) -> str:
    """Return a sentence on the first fault. Our own errors are worded already."""
    return fault_in_words(error.errors()[0]) if isinstance(error, ValidationError) else str(error)


def fault_in_words(fault: ErrorDetails) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if not (name := FIELD_NAMES.get(str(fault["loc"][0]) if fault["loc"] else "")):
        return MALFORMED
    if limit := _limit(fault):
        return f"The {name} may have {limit} at most."
    if fault["input"] == "":
        return f"Choose the {name}."
    return f"“{_given(fault)}” is not {'an' if name[0] in 'aeiou' else 'a'} {name} that can be chosen."


def filter_in_words(error: ValidationError) -> str:
    """Return why the queue's address cannot be used, and quote the part of it that is at fault."""
    fault = error.errors()[0]
    name = fault["loc"][0]
    part = f"{name}={_given(fault)}" if isinstance(name, str) else _given(fault)  # a bare list has only positions
    words = f"The address has a filter that cannot be used: “{part}”."
    if fault["type"] == "value_error":
        return f"{words} {fault['ctx']['error']}"
    return f"{words} It may have {limit} at most." if (limit := _limit(fault)) else words


def _limit(fault: ErrorDetails) -> str:
    if not fault["type"].endswith("too_long"):
        return ""
    return f"{fault['ctx']['max_length']:,} {'characters' if isinstance(fault['input'], str) else 'entries'}"


def _given(fault: ErrorDetails) -> str:
    given = fault["input"]
    return "…" if isinstance(given, list) else one_line(str(given))[:MAX_QUOTED_LENGTH]
