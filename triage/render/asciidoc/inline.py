"""The markup inside a paragraph."""

import re
from collections.abc import Mapping
from html import escape, unescape

from triage.render import elements
from triage.render.asciidoc import syntax
from triage.render.formulas import formula

MAX_EXPANDED_LENGTH = 30_000  # of all the attributes' values in a passage, which may use each other
MACROS = r"pass|footnote|footnoteref|link|xref|mailto|image|latexmath|stem|asciimath|indexterm2?|kbd|btn"
# Khronos's macros, such as pname:size and must:
NAME_MACROS = r"(?:[fsedt](?:name|link|text)|pname|ptext|reflink|basetype|code|tag|attr)"
_KEYWORDS = r"can|cannot|may|must|optional|required|should|undefined"
ROLE = r"\[[\w.-]++\]"
_MARKUP = re.compile(
    rf"""(?P<line>^(?://(?!/).*|(?:ifn?def|ifeval|endif|include)::.*\])$)
    |\\(?P<escaped>__|\*\*|<<|[*_`\#+^~\[{{]|--|->|=>|<=|<-)
    |(?P<plus>\+\+\+|\+\+(?<![\w+]\+\+)|\$\$)(?P<raw>(?s:.+?))(?P=plus)
    |(?<![\w+])\+(?P<plain>[^\s+](?s:.*?)(?<=\S))\+(?![\w+])
    |(?P<macro>{MACROS}):(?P<target>[^\s\[]*+)\[(?P<label>(?:\\\]|\[[^\[\]]*+\]|[^\]])*)\]
    |(?P<url>\bhttps?://[^\s\[\]<>]*[^\s\[\]<>.,;:)])(?:\[(?P<url_label>[^\]]*+)\])?
    |\b{NAME_MACROS}:(?P<name>\w++(?:\.\w++)*+)
    |\b(?P<keyword>{_KEYWORDS}):(?=[ ]\w)
    |<<(?P<anchor>[\w{{:\#][^\s,<>]*+)(?:,\s*+(?P<text>(?s:.+?)))?\s*>>
    |\[\[\[(?P<cited>[^\[\]]++)\]\]\]
    |\[\[(?P<id>[A-Za-z_:][\w:.-]*+(?:,[^\]]*+)?)\]\]
    |\{{(?P<attribute>\w[\w-]*+)\}}
    |(?P<role2>{ROLE})?(?P<double>\*\*|__|``|\#\#)(?P<inner2>(?s:.+?))(?P=double)
    |(?P<quote>["'])`(?P<quoted>\S(?s:.*?))`(?P=quote)
    |(?:(?P<role>{ROLE})|(?<![^\W_])(?<![;:}}]))(?P<single>[*`\#]|(?<!\w)_)
        (?P<inner>(?=\S)(?>\+[^\s+]++\+|&\#\w++;|(?s:.))+?)(?<=\S)(?P=single)(?![^\W_])(?!(?<=_)_)
    |(?P<script>[\^~])(?P<scripted>\S+?)(?P=script)
    |(?P<entity>&\#?\w{{1,30}};)
    |(?P<break>(?:[ ]|^)\+$)
    |(?P<dash>(?<=\s)--(?=\s))""",
    re.VERBOSE | re.MULTILINE,
)
_OPENING_SIGN = re.compile(r"(?<!\w)[*_`#+$]|[<\[^~]")
_TAGS = {"*": "strong", "_": "em", "`": "code", "#": "span", "^": "sup", "~": "sub"}
_CODE_ROLES = {"code", "api", "apidef"}
_CONDITIONS = {"ifdef": "Begin if", "ifndef": "Begin unless", "ifeval": "Begin if", "endif": "End if"}
_BUILT_IN = {
    "empty": "",
    "blank": "",
    "sp": " ",
    "nbsp": "\xa0",
    "zwsp": "\u200b",
    "wj": "\u2060",
    "cpp": "C++",
    "pp": "++",
    "plus": "+",
    "vbar": "|",
    "amp": "&",
    "lt": "<",
    "gt": ">",
    "startsb": "[",
    "endsb": "]",
    "caret": "^",
    "asterisk": "*",
    "tilde": "~",
    "backslash": "\\",
    "backtick": "`",
    "deg": "°",
    "apos": "'",
    "quot": '"',
}
# A build defines an attribute for each name of the API: {clFlush}, {CL_TRUE_anchor}, {cl_int_TYPE}, {cl_khr_fp16_EXT}.
_API_NAME = re.compile(r"(?=\w*(?:_|[a-z][A-Z]))(?:(\w*[a-z]\w*?)_(?:TYPE|EXT)|(\w+?))(?:_anchor|_label)?")


class InlineWriter:
    def __init__(self, definitions: Mapping[str, str]) -> None:
        self.definitions = definitions
        self.expanded = 0

    def html(self, text: str, depth: int = 0) -> str:
        html: list[str] = []
        at = 0
        for match in _MARKUP.finditer(text):
            html += escape(text[at : match.start()]), self._markup(match, elements.deeper(depth))
            at = match.end()
        return "".join(html) + escape(text[at:])

    def _markup(self, match: re.Match[str], depth: int) -> str:
        if match["line"]:
            return self._line(match["line"], depth)
        if literal := match["escaped"] or match["raw"] or match["plain"] or match["keyword"]:
            return escape(literal)
        if match["macro"]:
            return self._macro(match["macro"], match["target"], match["label"].replace("\\]", "]"), depth)
        if match["url"]:
            return self._macro("link", match["url"], match["url_label"] or "", depth)
        if match["anchor"]:
            return self._macro("xref", match["anchor"], match["text"] or "", depth)
        if match["attribute"]:
            return self._attribute(match["attribute"], depth)
        if sign := match["double"] or match["single"] or match["script"]:
            role = (match["role"] or match["role2"] or "").strip("[.]")
            html = self.html(match["inner2"] or match["inner"] or match["scripted"], depth)
            if role and sign[0] != "#":  # more often an index, as in a[i]*b*
                return escape(f"[{role}]") + elements.element(_TAGS[sign[0]], html)
            return elements.element("code" if role in _CODE_ROLES else _TAGS[sign[0]], html)
        if match["quote"]:
            return f"“{self.html(match['quoted'], depth)}”"
        if match["name"]:
            return elements.code(match["name"])
        if match["cited"]:
            return escape(f"[{match['cited']}]")
        if match["id"]:
            return elements.element("span", "", title=match["id"])
        return "<br>" if match["break"] else "—" if match["dash"] else escape(unescape(match["entity"]))

    def _line(self, line: str, depth: int) -> str:
        if line.startswith("//"):
            return elements.aside(line) if any(map(str.isalnum, line)) else ""
        if condition := syntax.CONDITION.fullmatch(line):
            return elements.aside(f"{condition[2]} {condition[3]}".strip(), _CONDITIONS[condition[1]])
        return elements.aside(line.partition("::")[2].removesuffix("[]"), "Includes")

    def _macro(self, name: str, target: str, label: str, depth: int) -> str:
        if name in ("latexmath", "stem", "asciimath"):
            return formula(label)
        if name == "pass":
            label = label.replace("<wbr>", "")
            return self.html(label, depth) if target else escape(unescape(label))
        if name == "image":
            return elements.aside(f"{target} {label}", "Image")
        if name.startswith("footnote"):
            return elements.element("span", self.html(label, depth) or escape(target), "doc-footnote", target)
        if name not in ("link", "xref", "mailto"):
            return elements.code(label)
        if label := label.removesuffix("^"):
            return elements.link(target, self.html(label, depth))
        title = self._expanded(f"#{target}", depth)
        return elements.link("" if name == "xref" else target, title or escape(target))

    def _attribute(self, name: str, depth: int) -> str:
        source = f"{{{name}}}"
        if name in _BUILT_IN:
            return elements.substitution(source, escape(_BUILT_IN[name])) if name != "empty" else ""
        if source in self.definitions:
            return self._expanded(source, depth)
        if api := _API_NAME.fullmatch(name):
            return elements.substitution(source, elements.code(api[1] or api[2]))
        return escape(source)

    def _expanded(self, name: str, depth: int) -> str:
        if (value := self.definitions.get(name)) is None:
            return ""
        self.expanded += len(value) + len(_OPENING_SIGN.findall(value)) ** 2 + 1  # each sign may start a search
        if self.expanded > MAX_EXPANDED_LENGTH:
            raise elements.TooComplexError
        if passed := re.fullmatch(r"pass:([a-z,]*)\[(.*)\]", value, re.DOTALL):  # its brackets need not pair up
            return elements.substitution(name.lstrip("#"), self._macro("pass", passed[1], passed[2], depth))
        return elements.substitution(name.lstrip("#"), self.html(value, depth))
