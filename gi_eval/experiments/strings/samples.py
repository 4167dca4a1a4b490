"""Samples of strings, which are taken as they are: only a treebank is cleaned."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.languages import is_named, parse_lengths, spelt
from gi_eval.data.protocol import Protocol, make_protocol
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row
from gi_eval.errors import InputError
from gi_eval.experiments.evaluation import open_corpus
from gi_eval.experiments.systems import require_usable
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading import catalogue
from gi_eval.loading.load import Source
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import narrowed
from gi_eval.options.reading import Loading
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.seeds import derive

_BIN_STARTS = (*range(12), 16, 21, 31, 41, 51, 101, 201, 501)
_CLEANING = ("protocol", "punctuation", "punctuation_list", "empty_tags", "prm")
_LISTED = re.compile(r"\+punctuation=\[(.*?)\](?:\+[a-z]|$)")
_LABEL_PAIRS = ({"+", "-"}, {"1", "0"}, {"1", "-1"}, {"+1", "-1"}, {"true", "false"})
_SEEM_LABELLED = (
    "seems to start with a label, but it was read as a symbol. For labelled strings, start each "
    "line with + or -, and give --from stamina."
)


def open_strings(
    source: Corpus | Source, given: Loading, grammar_is_treebank: bool = False
) -> Corpus:
    """Load a sample of strings. It is cleaned only if it is a treebank, or an option asks."""
    options = narrowed(Loading, given)
    if isinstance(source, Corpus) or any(options.get(name) for name in _CLEANING):
        return open_corpus(source, given)
    rules = make_protocol(keep_case=options["keep_case"])
    corpus = open_corpus(
        source, narrowed(Loading, options, protocol=rules.for_strings(), max_length=None)
    )
    if not corpus.source.has_trees or (
        corpus.source.format == "grammar" and not grammar_is_treebank
    ):
        rules = rules.for_strings()
    selection = replace(corpus.selection, max_length=options["max_length"])
    read = corpus.source
    if read.format == "text" and not options["from_format"] and _seem_labelled(read.words):
        warning = f"Warning: each line of {corpus.name} {_SEEM_LABELLED}"
        read = replace(read, notes=(*read.notes, warning))
    cleaned = Corpus.clean(corpus.name, read, rules, selection)
    return replace(cleaned, passed_over=corpus.passed_over)


def open_test(source: Corpus | Source, options: LanguageOptions) -> Corpus:
    """The test strings. If they are plain text, --speakers and --column are for --train alone."""
    try:
        return open_strings(source, options)
    except InputError:
        flags = " and ".join(f"--{name}" for name in ("speakers", "column") if options.get(name))
        if flags and options["train"] is not None and can_be_read_twice(source):
            with suppress(InputError):
                plain = open_strings(source, narrowed(Loading, options, speakers=[], column=None))
                if (read := plain.source).format in ("text", "prose"):
                    note = f"Read {plain.name} as plain text, and only --train with {flags}."
                    return replace(plain, source=replace(read, notes=(*read.notes, note)))
        raise


def label_warnings_first(notes: Iterable[str]) -> list[str]:
    """The notes, led by any on labels that were read as symbols, which spoil every figure."""
    return sorted(notes, key=lambda note: not note.endswith(_SEEM_LABELLED))


def protocol_named(name: str) -> Protocol:
    """The case and punctuation of the protocol that a model was trained under."""
    base, *changes = name.split("+")
    punctuation = next((p for p in ("keep", "drop") if f"punctuation={p}" in changes), None)
    listed = found[1].split() if not punctuation and (found := _LISTED.search(name)) else []
    if "all-strings" in changes:
        return make_protocol(listed=listed).for_strings()
    keep_case = "keep-case" in changes
    return make_protocol(base, punctuation=punctuation, listed=listed, keep_case=keep_case)


def for_plain_text(protocol: Protocol) -> Protocol:
    """The protocol, changed so that it leaves out no string and no rule needs tags."""
    punctuation = "drop" if protocol.punctuation in ("classic", "evalb") else protocol.punctuation
    return replace(protocol, min_length=0, punctuation=punctuation)


def as_trained(
    corpus: Corpus, configs: list[InducerConfig], may_clean: bool
) -> tuple[Corpus, list[str]]:
    """The strings as saved models read their training text, or else a warning for each model.

    They are cleaned only if they are still as written, and every inducer reads them alike.
    """
    wanted, warnings = [], []
    for config in configs:
        if not (saved := config.saved) or corpus.source.holds_strings:
            continue
        name = saved.protocol + "+punctuation=keep" * (saved.punctuation == "shown")
        rules = for_plain_text(protocol_named(name + "+keep-case" * (saved.case == "kept")))
        own = replace(corpus, protocol=rules).keeping(rules.kept_tokens(corpus.source))
        wanted.append(own)
        if str(corpus.protocol) != saved.protocol and own.words.digest != corpus.words.digest:
            listed = f"-list {' '.join(sorted(rules.listed))!r}" * bool(rules.listed)
            warnings.append(
                f"Warning: {config.label} was trained on text with other case or punctuation than "
                f"these strings have; to match it, give --punctuation"
                f"{listed or ' ' + rules.punctuation}{' --keep-case' * rules.keep_case}."
            )
    is_raw = "all-strings" in corpus.protocol.changes
    are_alike = len(wanted) == len(configs) and len({own.words.digest for own in wanted}) == 1
    if warnings and may_clean and is_raw and are_alike:
        return wanted[0], ["The strings were given the case and punctuation of the training text."]
    return corpus, warnings


def can_be_read_twice(source: object) -> bool:
    """Whether it is a name or a path, and no pipe."""
    if not isinstance(source, str | os.PathLike) or source == "-":
        return False
    return not os.path.lexists(source) or Path(source).is_file() or Path(source).is_dir()


def has_labels(source: Corpus | Source, options: Mapping[str, Any]) -> bool:
    if is_named(source) or (isinstance(source, str) and catalogue.lookup(source)):
        return is_named(source)
    if not isinstance(source, Corpus):
        if not can_be_read_twice(source):
            return False
        source = open_strings(source, narrowed(Loading, options))
    return source.source.labels is not None


def open_training(
    test: Corpus | Source, options: Mapping[str, Any], seed: int | None = None
) -> Corpus:
    """The strings of `--train`. Without it, a named language gives another sample of itself."""
    source = test if options["train"] is None and is_named(test) else options["train"]
    if source is None:
        raise InputError("a learner needs strings to learn from; give --train SAMPLE")
    # With the test's seed, a grammar would give the test's strings again.
    seed = derive(options["seed"], "train") if seed is None else seed
    changes: dict[str, object] = {"seed": seed}
    if (lengths := options["train_lengths"]) is not None:
        if not is_named(source):
            raise InputError("--train-lengths is for a named language, such as tomita4")
        changes["lengths"] = spelt(parse_lengths(lengths, "--train-lengths"))
    return open_strings(source, narrowed(Loading, options, **changes))


def _seem_labelled(strings: Strings) -> bool:
    """Whether the strings seem to start with labels.

    Each starts with one of two marks that occur nowhere else. They could still be symbols.
    """
    if not strings.lengths.all():
        return False
    firsts = np.unique(strings.ids[strings.offsets[:-1]])
    marks = {strings.vocabulary[first].lower() for first in firsts}
    return marks in _LABEL_PAIRS and int(np.isin(strings.ids, firsts).sum()) == len(strings)


def without_empty_strings(corpus: Corpus) -> tuple[Corpus, int]:
    """The strings that can have a tree, and the number of empty ones. Rejected strings go too."""
    is_member = members(Split.whole(corpus))
    rows = np.flatnonzero(is_member & (corpus.lengths > 0))
    if not len(rows):
        raise InputError(f"{corpus.name} has no accepted string with a symbol in it")
    rejected = {"not labelled as accepted": int((~is_member).sum())} if not is_member.all() else {}
    kept = replace(
        corpus,
        rows=corpus.rows[rows],
        lengths=corpus.lengths[rows],
        phrases=corpus.phrases.take(rows),
        left_out=corpus.left_out | rejected,
    )
    return kept, int(is_member.sum()) - len(rows)


def members(split: Split) -> Bools:
    """For each string, whether it is accepted. In a sample without labels, all are."""
    return np.ones(len(split), bool) if split.labels is None else split.labels > 0


def labelled_strings(split: Split, tokens: str) -> tuple[Strings, Ints | None]:
    """The strings and labels to learn from. Strings that are all accepted get no labels."""
    strings, labels = split.tokens(tokens), split.labels
    if labels is None:
        return strings, None
    if not (labels > 0).any():
        raise InputError(f"{split.corpus.name} has no accepted string to learn from")
    known = np.flatnonzero(labels)
    return strings.take(known), labels[known] if (labels < 0).any() else None


class LengthBin(NamedTuple):
    columns: Row
    low: int = 0
    high: float = math.inf

    def holds(self, lengths: Ints) -> Bools:
        return (self.low <= lengths) & (lengths <= self.high)


def length_bins(lengths: Ints, by: str | None) -> list[LengthBin]:
    """The bins of length that hold a string; without `by`, one bin for all strings."""
    if by is None:
        return [LengthBin({})]
    starts = [*_BIN_STARTS, max(int(lengths.max()), _BIN_STARTS[-1]) + 1]
    bins = [
        LengthBin({"by": by, "subset": spelt(range(low, stop))}, low, stop - 1)
        for low, stop in pairwise(starts)
    ]
    return [each for each in bins if each.holds(lengths).any()]


def reading(config: InducerConfig, tokens: str, *corpora: Corpus) -> InducerConfig:
    """A learner of strings, set to read the symbols that `--tokens` chose."""
    traits = config.traits
    if traits.tokens != tokens and (config.saved or tokens == "words"):
        raise InputError(f"{config.label} reads {traits.tokens}; give --tokens {traits.tokens}")
    config = replace(config, traits=replace(traits, tokens=tokens, punctuation="hidden"))
    for corpus in corpora:
        require_usable(config, corpus)
    return config


def symbol_notes(owner: str, alphabet: tuple[str, ...], strings: Strings) -> list[str]:
    """A warning if `strings` have symbols that the alphabet lacks."""
    missing = sorted({*strings.vocabulary} - {*alphabet})
    if not missing:
        return []
    affected = np.count_nonzero(arrays.row_sums(strings.ids_in(alphabet) < 0, strings.offsets))
    return [
        f"{owner} lacks {len(missing):,} of the {len(strings.vocabulary):,} symbols of these "
        f"strings, such as {missing[0]!r}. An automaton gives 0 to the "
        f"{plural(int(affected), 'string')} with such a symbol."
    ]
