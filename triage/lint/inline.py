"""Hide the inline markup of a paragraph. Every character keeps its place."""

import re
from enum import Enum, auto

HIDDEN = "\x01"  # stands for a character of code, a link or a formula


class Syntax(Enum):
    ASCIIDOC = auto()
    MARKDOWN = auto()
    RST = auto()
    C = auto()  # with Doxygen's comments


URL = r"\b(?:https?|ftp|file|mailto):[^\s\[\]<>()]++"
ASCIIDOC_PASSTHROUGH = (
    r"\b(?:pass|stem|latexmath|asciimath):[a-z,]*+\[(?:[^\]\\]|\\.){0,3000}+\]"
    r"|\+\+\+.{1,1000}?\+\+\+|(?<![\w+])\+\+.{1,1000}?\+\+|\$\$.{1,1000}?\$\$"
    r"|(?<![\w;:\\+])\+(?=[^\s+]).{0,1000}?(?<=\S)\+(?!\w)"
)
BACKTICKED = r"(?<!`)(?P<ticks>`++).{1,1000}?(?<!`)(?P=ticks)(?!`)"
_ANYWHERE = rf"{URL}|&#?\w++;|(?<![\w.+-])[\w.+-]++@[\w.-]++"
_NOT_ENGLISH = {
    Syntax.ASCIIDOC: (
        rf"{ASCIIDOC_PASSTHROUGH}|{BACKTICKED}|\[[\w.-]++\]##?.{{1,1000}}?##?|\{{[\w-]++\}}|\[\[[^\]]{{1,200}}+\]\]"
        r"|<<[^\s,<>][^,<>]{0,200}+(?:>>|,)|\b(?:link|xref|image|reflink|footnote|anchor):[^\s\[]*+"
    ),
    Syntax.MARKDOWN: (
        rf"(?:\{{[\w:-]++\}})?{BACKTICKED}|(?<=\])(?:\([^()\s]{{0,500}}+\)|\[[^\]\s]{{1,200}}+\])"
        r"|</?[a-z][^<>]{0,500}+>|\$[^$\n]{1,200}+\$|(?m:^\[[^\]\n]++\]: .*+)"
    ),
    Syntax.RST: (
        r"``.{1,1000}?``|(?<![\w:]):[\w:+-]+:`[^`]{1,1000}+`|<[^<>\s]{1,500}+>(?=`)|\|[\w-]++\|"
        r"|(?<![\w`])`[^`]{1,1000}+`(?!_)"
    ),
    Syntax.C: (
        r"\\f\[.{1,1000}?\\f\]|\\f\$.{1,1000}?\\f\$|"  # formulas
        rf"{BACKTICKED}|[@\\](?:param(?:\s*+\[[\w, ]*+\])?|tparam|[pac]|ref|\w*group|file)\s++\S++|[@\\#]\w++"
        r"|</?[a-z][^<>]{0,500}+>|(?m:^ *+(?:[\w:]*[_:<]\w|[^\n=]*+= )[^\n]*;$)"  # the last is a line of code
    ),
}
_PATTERNS = {syntax: re.compile(f"{pattern}|{_ANYWHERE}", re.DOTALL) for syntax, pattern in _NOT_ENGLISH.items()}
# Small words of French, German, Spanish, Portuguese, Italian and Dutch.
FOREIGN_WORD = re.compile(
    r" (?:de(?! facto)|l[ae]s?|et(?! al)|une?|du|und|der|das|ist|nicht|el|los|que|una|em|não|di|il|het|een) [a-zA-Zà-ÿ]"
)
_GUTTER = re.compile(r"^[ \t]*+(?:\*++(?=\s)|//[/!]?)", re.MULTILINE)


def blank(text: str, filler: str = HIDDEN) -> str:
    """Return as many fillers as the text has characters, keeping its line ends."""
    if "\n" not in text:
        return filler * len(text)
    return "\n".join(filler * len(line) for line in text.split("\n"))


def hide(pattern: re.Pattern[str], text: str, filler: str = HIDDEN) -> str:
    return pattern.sub(lambda match: blank(match[0], filler), text)


def prose_of(text: str, syntax: Syntax) -> str:
    return hide(_PATTERNS[syntax], hide(_GUTTER, text, " ") if syntax is Syntax.C else text)
