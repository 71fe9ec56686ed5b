"""TeX as MathML, which browsers set themselves."""

import re

from docutils.utils.math.latex2mathml import tex2mathml

from triage.render import elements

MAX_FORMULA_LENGTH = 1500
MATHML_TAGS = {
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle", "mpadded"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_DELIMITERS = re.compile(r"\A\\[\[(]|\\[\])]\Z|\\(?:begin|end)\{(?:equation|align|aligned|multline)\*?\}")


def formula(tex: str, *, block: bool = False) -> str:
    """What can't be converted is shown as it was typed."""
    if tex.strip() and len(tex) <= MAX_FORMULA_LENGTH:
        try:
            mathml = tex2mathml(_DELIMITERS.sub("", tex.strip()), as_block=block)
        except Exception:  # on malformed TeX the converter raises errors of many kinds
            mathml = ""
        if mathml:
            html = elements.substitution(tex, mathml)
            return elements.element("p", html, "doc-formula") if block else html
    return elements.listing(tex) if block else elements.code(tex)
