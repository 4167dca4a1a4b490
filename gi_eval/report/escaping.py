"""Keeping users' text as text, wherever it is written."""

import re
import unicodedata
from functools import cache

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})

# pylatexenc leaves these as they are, or writes what the default font encoding lacks.
_LATEX = {
    '"': r"\texttt{\char34}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": "{`}",
    # After a line break, these would be read as its arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
}
# pylatexenc knows many more, but its commands for them need packages.
_NEEDS_NO_PACKAGE = re.compile("[ -~¡¿§·×ßÆæØøŁłŒœıα-ω–—‘’“”…≤≥∞]")
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")


def printable(text: str) -> str:
    r"""The text with control characters spelt out, so that none reaches a terminal.

    >>> printable("a\x1b[2J\nb")
    'a\\x1b[2J\\nb'
    """
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def markdown(text: str) -> str:
    r"""The text with Markdown's and HTML's marks escaped.

    >>> print(markdown("R_1 <b>|_x_"))
    R_1 &lt;b&gt;\|\_x\_
    """
    return _MARKDOWN.sub(r"\\\g<0>", printable(text)).translate(_HTML)


def latex(text: str) -> str:
    r"""The text as LaTeX. What pdfLaTeX's default fonts lack is written as its code point.

    >>> print(latex("50% é 中"))
    50\% \'e {[}U+4E2D{]}
    """
    composed = unicodedata.normalize("NFC", printable(text))
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_character, composed)))


def spreadsheet(text: str) -> str:
    """The text, with a quote before what a spreadsheet would take for a formula.

    >>> spreadsheet("=1+1"), spreadsheet("right")
    ("'=1+1", 'right')
    """
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text


@cache
def _latex_character(character: str) -> str:
    if character in _LATEX or (character.isascii() and character.isalnum()):
        return _LATEX.get(character, character)
    from pylatexenc.latexencode import unicode_to_latex

    parts = unicodedata.normalize("NFD", character)
    if _NEEDS_NO_PACKAGE.match(character) or _ACCENTED.fullmatch(parts):
        written: str = unicode_to_latex(character, unknown_char_warning=False)
        if written.isascii():
            return written
    return f"{{[}}U+{ord(character):04X}{{]}}"
