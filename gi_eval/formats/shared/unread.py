"""Notations that gi-eval knows and does not read as a corpus, so that it can say their names."""

import re

from gi_eval.formats.shared.documents import Document

_BYTES_EXAMINED = 8_000
_CONVERT = "Convert the file to Penn brackets, or to another format that --from lists"
_AS_MODEL = "An automaton is a model: give it to `gi-eval language`, after a sample of strings"
_WORD = r"[\d.-]*[^\s\d.-]\S*"
_LINK = rf"\d+ +{_WORD} +\d+ +{_WORD}( +[\d.e-]+)?"
_ARC = r"\d+[ \t]+\d+([ \t]+\S+){1,3}[ \t]*"
_FINAL = r"\d+([ \t]+-?[\d.e-]+)?[ \t]*"
# What the file holds, a text without which it need not be searched, its pattern, and what to do.
_NOTATIONS = (
    ("CCG derivations", "(<", r"\(<[TL] \S+ \S+ ", _CONVERT),
    (
        "Sejong trees, whose leaves are morphemes joined to tags",
        "+",
        r"\([A-Z]\S*\s+\S+/[A-Z]{2,3} ?\+ ?\S+/[A-Z]{2,3}[ +)]",
        "Give each leaf one word; --from ptb reads the morphemes as words",
    ),
    (
        "the actions of an RNNG oracle",
        "NT(",
        r"^NT\(\S+\)\s+(NT\(\S+\)\s+)*(SHIFT|GEN\(\S+\))\s",
        "Use the trees that the oracle was made from; --from text reads its lines as sentences",
    ),
    (
        "link parses",
        "\n1 ",
        rf"^\d+ ###LEFT-WALL### \d|(\A|\n\n)(?!{_LINK}$).+\n({_LINK}\n)+\n(?!{_LINK}$).+\n{_LINK}$",
        "Links have no direction, so convert them to CoNLL heads; --from text reads the lines",
    ),
    (
        "an automaton in Graphviz DOT",
        "digraph",
        r"^\s*(strict\s+)?digraph\b[^{\n]*\s*\{",
        _AS_MODEL,
    ),
    (
        "an automaton in AT&T text",
        "\n",
        rf"\A(?=[^#]*[^\s\d-])({_ARC}\n)+{_FINAL}(\n({_ARC}|{_FINAL}))*\s*\Z",
        _AS_MODEL + "; --from text reads its lines as strings",
    ),
)


def known_but_unread(document: Document) -> str | None:
    """The message that refuses the file, if it is in one of these notations."""
    text = document.data[:_BYTES_EXAMINED].decode(errors="replace")
    if len(document.data) > _BYTES_EXAMINED:
        text = text.rpartition("\n")[0] or text
    for name, clue, pattern, advice in _NOTATIONS:
        if clue in text and (found := re.search(pattern, text, re.MULTILINE)):
            line = text.count("\n", 0, found.start()) + 1
            return (
                f"{document.name}, line {line}: the file holds {name}, "
                f"which gi-eval does not read as a corpus. {advice}"
            )
    return None
