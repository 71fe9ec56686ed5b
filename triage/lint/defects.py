"""What the checks find."""

from dataclasses import dataclass
from enum import StrEnum

VERSION = 3  # raise it when the checks find something else, so that stored defects are found again


class LintError(Exception):
    """The docs could not be checked. The message is for the user."""


class DefectKind(StrEnum):
    SYMBOL = "symbol"
    PARAMETER = "parameter"
    REFERENCE = "reference"
    MARKUP = "markup"
    BRACKETS = "brackets"
    SPELLING = "spelling"
    DOUBLED = "doubled"
    ARTICLE = "article"
    COMPILE = "compile"


DESCRIPTIONS = {
    DefectKind.SYMBOL: "A name that is nearly, but not, one that the API has",
    DefectKind.PARAMETER: "A parameter that the signature lacks, or a call that does not fit it",
    DefectKind.REFERENCE: "A cross-reference, include or attribute that leads nowhere",
    DefectKind.MARKUP: "Markup that readers will see as it was typed",
    DefectKind.BRACKETS: "A bracket without its partner",
    DefectKind.SPELLING: "A misspelt word",
    DefectKind.DOUBLED: "A word that stands twice",
    DefectKind.ARTICLE: "The wrong article",
    DefectKind.COMPILE: "An example that the compiler rejects",
}


@dataclass(frozen=True, order=True)
class Defect:
    path: str
    line: int
    column: int  # in characters, from 1
    kind: DefectKind
    message: str
    wrong: str  # the text that begins at this line and column
    right: str | None  # what should stand in its place, where one repair is sure
    # Made from the file's name, the kind, `wrong` and the words beside it on its line. It survives when the line or the
    # file moves. Defects of one file that agree in all of these share it.
    fingerprint: str
