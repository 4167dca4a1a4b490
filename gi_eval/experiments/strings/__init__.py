"""Experiments on strings: scores of automata, grammars and learners, and the bounds."""
