"""A synthetic corpus, sampled from an NLTK grammar."""

import random
import re
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from gi_eval.data.protocol import plain_label
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError, require_count
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder, composed
from gi_eval.formats.shared.documents import Document
from gi_eval.formats.shared.python_trees import flatten
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural, progress
from gi_eval.runtime.seeds import derive

if TYPE_CHECKING:
    import nltk

_RULE = re.compile(r"[\w/][\w/^<>-]*\s*->|\||%\s*start\b")
_TERMINAL_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|#.*""")

# For each nonterminal: its right-hand sides, and their cumulative weights.
Rules = dict[Any, tuple[list[Any], list[float]]]


class SampledGrammar(Format):
    """An NLTK grammar, from which a corpus is sampled"""

    example = "S -> NP 'slept' [1.0]\nNP -> 'the' 'owl' [1.0]\n"

    def recognises(self, head: Head) -> bool:
        def is_rule(line: bytes) -> object:
            return _RULE.match(composed(line.decode(errors="replace")))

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
        notes = [f"Drew {plural(abandoned, 'overlong derivation')} again."] if abandoned else []
        return builder.build(notes=notes)


def read_grammar(documents: list[Document]) -> "nltk.CFG":
    """The grammar in `documents`: an `nltk.PCFG` if its rules have weights."""
    import nltk

    text = composed("\n".join(document.text for document in documents))
    text = _TERMINAL_OR_COMMENT.sub(lambda found: found[1] or "", text)
    weighted = re.search(r"\[[\d.]+\]", _TERMINAL_OR_COMMENT.sub("", text))
    try:
        return (nltk.PCFG if weighted else nltk.CFG).fromstring(text)
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{documents[0].name}: not an NLTK grammar: {cause}") from None


def _rules(name: str, grammar: Any) -> tuple[Any, Rules]:
    weighted = hasattr(grammar.productions()[0], "prob")
    rules: Rules = {}
    symbols = [
        grammar.start(),
        *(symbol for rule in grammar.productions() for symbol in rule.rhs()),
    ]
    for symbol in dict.fromkeys(symbol for symbol in symbols if not isinstance(symbol, str)):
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
