"""A synthetic corpus, sampled from a grammar in NLTK's notation or Mark Johnson's."""

import math
import random
import re
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from gi_eval.data.notes import Note
from gi_eval.data.protocol import plain_label
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError, require_count
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder, composed
from gi_eval.formats.shared.documents import Document, filled_lines, split_words
from gi_eval.formats.shared.python_trees import flatten
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural, progress
from gi_eval.runtime.seeds import derive

if TYPE_CHECKING:
    import nltk

_RULE = re.compile(r"[\w/][\w/^<>-]*\s*->|\||%\s*start\b")
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# The weight may be missing, or followed by the parameters of a prior.
_WEIGHT_FIRST = re.compile(
    rf"(?:({_NUMBER})\s+(?:{_NUMBER}\s+)*)?(\S+)\s+(?(1)--?>|-->)(?:\s+(.*))?$", re.ASCII
)
# Alternatives, a weight at the end, or Prolog's full stop.
_OTHER_SYNTAX = re.compile(r"\s\|\s|(\[[\d.]+\]|\s\d*\.\d+)$|[a-z\])]\.$")
_QUOTED = re.compile(r"""^(['"])(.*\w.*)\1$""")
_TERMINAL_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|#.*""")

# For each nonterminal: its right-hand sides, and their cumulative weights.
Rules = dict[Any, tuple[list[Any], list[float]]]


class SampledGrammar(Format):
    """A grammar (NLTK's, or with the weight first), from which a corpus is sampled"""

    example = "S -> NP 'slept' [1.0]\nNP -> 'the' 'owl' [1.0]\n"

    def recognises(self, head: Head) -> bool:
        def is_rule(line: bytes) -> object:
            text = composed(line.decode(errors="replace"))
            return _WEIGHT_FIRST.match(text) or _RULE.match(text)

        return b"->" in head.data and head.share(is_rule) > 0.5

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        require_count("--sample-size", options.size, 1, limits.GRAMMAR_SENTENCES)
        name = documents[0].name
        start, rules = _rules(name, read_grammar(documents))
        # Python promises the same random() in every version, which keeps a seed's corpus fixed.
        source = random.Random(derive(options.seed, "grammar"))
        builder = TreebankBuilder("grammar", options)
        abandoned = 0
        for number in progress(range(1, options.size + 1), "sampling", options.size):
            while (tree := _derive(start, rules, source)) is None:
                abandoned += 1
                if abandoned > 10 + number / 10:
                    raise InputError(
                        f"{name}: the grammar does not stop: {abandoned} derivations passed "
                        f"the limit of {limits.SENTENCE_WORDS:,} words or "
                        f"{limits.GRAMMAR_STEPS:,} steps"
                    )
            with builder.sentence_at(f"{name} (sampled)", number):
                words, tags, nodes = flatten(tree)
                builder.add(words, [plain_label(tag) for tag in tags], nodes)
        notes = (
            [Note(f"Drew {plural(abandoned, 'overlong derivation')} again.")] if abandoned else []
        )
        return builder.build(notes=notes)


def read_grammar(documents: list[Document]) -> "nltk.CFG":
    """The grammar in `documents`: an `nltk.PCFG` if its rules have weights."""
    import nltk

    if is_weight_first(documents[0]):
        return _weight_first_grammar(documents)
    text = composed("\n".join(document.text for document in documents))
    text = _TERMINAL_OR_COMMENT.sub(lambda found: found[1] or "", text)
    weighted = re.search(r"\[[\d.]+\]", _TERMINAL_OR_COMMENT.sub("", text))
    try:
        return (nltk.PCFG if weighted else nltk.CFG).fromstring(text)
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{documents[0].name}: not an NLTK grammar: {cause}") from None


def is_weight_first(document: Document) -> bool:
    """Whether the rules are written `0.7 S --> NP VP`."""
    lines = Head.of(document).lines
    return any(_WEIGHT_FIRST.match(line.decode(errors="replace")) for line in lines[:1])


def _weight_first_grammar(documents: list[Document]) -> "nltk.PCFG":
    """Read a grammar whose rules start with their weights.

    It starts at ROOT, TOP or else the first rule. A symbol without a rule is a word.
    """
    import nltk

    rules: dict[str, dict[tuple[str, ...], float]] = {}
    for name, number, line in filled_lines(documents):
        found = _WEIGHT_FIRST.match(composed(line.decode()))
        if not found and line.startswith((b"#", b"%", b"//")):
            continue
        if not found or not found[3] or (not found[1] and _OTHER_SYNTAX.search(found[3])):
            raise InputError(
                f"{name}, line {number}: expected one rule of a grammar, such as "
                f"`0.7 S --> NP VP`, not {line.decode()[:80]!r}"
            )
        sides, side = rules.setdefault(found[2], {}), tuple(split_words(found[3].encode()))
        sides[side] = sides.get(side, 0) + float(found[1] or 1)
    productions = []
    for parent, sides in rules.items():
        if not 0 < (total := sum(sides.values())) < math.inf:
            raise InputError(f"{documents[0].name}: the weights of {parent} add up to {total}")
        for side, weight in sides.items():
            # In `, --> ,` a tag has the name of its word.
            symbols = [
                nltk.Nonterminal(s) if s in rules and side != (parent,) else _QUOTED.sub(r"\2", s)
                for s in side
            ]
            head = nltk.Nonterminal(parent)
            productions.append(nltk.ProbabilisticProduction(head, symbols, prob=weight / total))
    start = next((name for name in ("ROOT", "TOP") if name in rules), next(iter(rules)))
    return nltk.PCFG(nltk.Nonterminal(start), productions)


def _rules(name: str, grammar: Any) -> tuple[Any, Rules]:
    weighted = hasattr(grammar.productions()[0], "prob")
    rules: Rules = {}
    used = (s for rule in grammar.productions() for s in rule.rhs() if not isinstance(s, str))
    for symbol in dict.fromkeys([grammar.start(), *used]):
        choices = grammar.productions(lhs=symbol)
        if not choices:
            raise InputError(f"{name}: the grammar has no rule for {symbol}")
        weights = accumulate(rule.prob() if weighted else 1.0 for rule in choices)
        rules[symbol] = ([rule.rhs() for rule in choices], list(weights))
    return grammar.start(), rules


def _derive(start: Any, rules: Rules, source: random.Random) -> Any:
    """One tree, or None if it grows past the limits."""
    from nltk import Tree

    root = Tree(str(start), [])
    waiting, words = [(start, root)], 0
    for _ in range(limits.GRAMMAR_STEPS):
        symbol, node = waiting.pop()
        sides, weights = rules[symbol]
        for child in source.choices(sides, cum_weights=weights)[0]:
            if not isinstance(child, str):
                node.append(Tree(str(child), []))
                waiting.append((child, node[-1]))
            elif child:
                node.append(child)
                words += 1
        if words > limits.SENTENCE_WORDS:
            break
        if not waiting:
            return root
    return None
