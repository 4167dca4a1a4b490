"""NLTK's Viterbi parser, with the very rules of a fitted `pcfg`."""

import inspect
import math
from typing import Any

from nltk import PCFG, Nonterminal, ProbabilisticProduction, ViterbiParser

from gi_eval.inducers.pcfg.grammar import BinaryGrammar


def nltk_parser(grammar: BinaryGrammar) -> Any:
    def rule(parent: object, children: list[Any], score: float) -> Any:
        return ProbabilisticProduction(Nonterminal(str(parent)), children, prob=math.exp(score))

    rules = [
        rule(symbol, [grammar.terminals[terminal]], score)
        for (symbol, terminal), score in zip(
            grammar.emissions, grammar.emission_scores, strict=True
        )
    ]
    for (parent, *children), score in zip(grammar.rules, grammar.rule_scores, strict=True):
        rules.append(rule(parent, [Nonterminal(str(child)) for child in children], score))
    for symbol, score in enumerate(grammar.start_scores):
        if score > -math.inf:
            rules.append(rule("start", [Nonterminal(str(symbol))], score))
    # Later versions of NLTK give up after a few seconds unless told otherwise.
    unhurried = (
        {"max_time": None} if "max_time" in inspect.signature(ViterbiParser).parameters else {}
    )
    return ViterbiParser(PCFG(Nonterminal("start"), rules), **unhurried)
