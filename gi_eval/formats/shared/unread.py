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
_ACTION = r"(SHIFT|REDUCE\S*|(NT|GEN|PJ)\(\S+\)|(LEFT|RIGHT)[-_]ARC\S*)"
_WEIGHT = r"\d[\d.e-]*"
_START = r"\[?(S1?|ROOT|TOP|START)\]?[ \t]+"
_RULE = r"[A-Z]\S*([ \t]+\S+)+"
# Whatever the start is called, a later rule expands the first symbol that it gives.
_EXPANDED = rf"\S+[ \t]+\S+[ \t]+(?P<child>[A-Z]\S*)\s(?s:.*?)^{_WEIGHT}[ \t]+(?P=child)[ \t]"
_AS_DOT = "Save the automaton in Graphviz DOT, AT&T text or gi-eval's JSON"
# What the file holds, a pattern that shows it, and what to do.
_UNREAD_MODELS = (
    (
        "the rules of a grammar without their arrows, or with other arrows",
        rf"\A(#.*\n|\n)*(({_WEIGHT}[ \t]+)?{_START}(→|\|\|\|)|<.+> *::=|(?!.*->)("
        rf"(?={_WEIGHT}[ \t]+{_START}|{_EXPANDED})({_WEIGHT}[ \t]+{_RULE}[ \t]*\n(#.*\n|\n)*){{3}}|"
        rf"(?={_START})({_RULE}[ \t]\d*\.\d+\n+){{3}}))",
        "Write them as `0.7 S --> NP VP`; --from text reads the lines as sentences",
    ),
    ("an automaton in LearnLib's TAF", r"^\s*(dfa|mealy)\s*(\{.*\}|\[.*\])\s*\{", _AS_DOT),
    ("an automaton of JFLAP", r"<structure>[^<]*<type>", _AS_DOT),
    ("an automaton in HOA", r"^HOA: *v\d", _AS_DOT),
    ("an automaton of FAdo or Mata", r"^@[DN]FA\b", _AS_DOT),
    ("an automaton in Timbuk", r"^Ops\b.*\n\s*Automaton\b", _AS_DOT),
)
_NOTATIONS = (
    ("trees in the Shakti Standard Format", r"^[\d.]+\t\(\(\t", _CONVERT),
    ("CCG derivations", r"\(<[TL] \S+ \S+ ", _CONVERT),
    (
        "Sejong trees, whose leaves are morphemes joined to tags",
        r"\([A-Z]\S*\s+\S+/[A-Z]{2,3} ?\+ ?\S+/[A-Z]{2,3}[ +)]",
        "Give each leaf one word; --from ptb reads the morphemes as words",
    ),
    (
        "a parser's actions, as in an RNNG oracle",
        rf"^({_ACTION}\s+){{4}}",
        "Use the trees that the oracle was made from; --from text reads its lines as sentences",
    ),
    (
        "link parses",
        r"^ *\+-+[A-Z][\w*]*-+\+|^\[\(LEFT-WALL\)|"
        rf"^(\d+ ###LEFT-WALL### \d|(\A|\n)(?!{_LINK}$).+\n(?=[0-2] )({_LINK}\n){{2,}}$)",
        "Links have no direction, so convert them to CoNLL heads; --from text reads the lines",
    ),
    *_UNREAD_MODELS,
    ("an automaton in Graphviz DOT", r"^ *(strict +)?digraph\b[^{\n]*\n? *\{", _AS_MODEL),
    (
        "an automaton in AT&T text",
        rf"\A(?=[^#]*[^\s\d-])({_ARC}\n)+{_FINAL}(\n({_ARC}|{_FINAL}))*\s*\Z",
        _AS_MODEL + "; --from text reads its lines as strings",
    ),
)


def known_but_unread(document: Document, as_model: bool = False) -> str | None:
    """The message that refuses the file, if it is in one of these notations."""
    text = document.data[:_BYTES_EXAMINED].decode(errors="replace")
    if len(document.data) > _BYTES_EXAMINED:
        text = text.rpartition("\n")[0] or text
    for name, pattern, advice in _UNREAD_MODELS if as_model else _NOTATIONS:
        if found := re.search(pattern, text, re.MULTILINE):
            line = text.count("\n", 0, found.start()) + 1
            return (
                f"{document.name}, line {line}: the file holds {name}, "
                f"which gi-eval does not read as a {'model' if as_model else 'corpus'}. {advice}"
            )
    return None
