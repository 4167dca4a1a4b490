"""Protocols: the named conventions for which tokens and brackets count, in gold and prediction."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.gaps import Phrase
from gi_eval.data.punctuation import classic_words, punctuation
from gi_eval.data.spans import Spans
from gi_eval.data.treebank import WRAPPERS, Treebank
from gi_eval.errors import InputError, errors_in, require_choice, unknown

Pairs = frozenset[frozenset[str]]
# The words that QUOTE_LABEL applies to.
QUOTES = frozenset({"'", '"', "/"})
_VALUES_TAKEN = {
    "CUTOFF_LEN": 1,
    "LABELED": 1,
    "DELETE_LABEL": 1,
    "DELETE_LABEL_FOR_LENGTH": 1,
    "EQ_LABEL": 2,
    "EQ_WORD": 2,
    "QUOTE_LABEL": 1,
    # These change nothing here, since no sentence is skipped.
    "DEBUG": 1,
    "MAX_ERROR": 1,
    # These are disco-dop's. The last four choose which scores it prints.
    **dict.fromkeys(("DELETE_WORD", "DELETE_ROOT_PRETERMS", "DISC_ONLY", "LA", "TED", "DEP"), 1),
}


@dataclass(frozen=True)
class EvalbParameters:
    """The defaults are EVALB's where its parameter file is silent."""

    labelled: bool = True
    cutoff: int = 40
    deleted: frozenset[str] = frozenset()
    deleted_for_length: frozenset[str] = frozenset()
    equal_labels: Pairs = frozenset()
    equal_words: Pairs = frozenset()
    quote_labels: frozenset[str] = frozenset()
    deleted_words: frozenset[str] = frozenset()

    def same_label(self, one: str, other: str) -> bool:
        """Whether two labels count as equal.

        As in EVALB, the listed pairs are not closed under transitivity.
        """
        return one == other or frozenset((one, other)) in self.equal_labels

    def deletes_node(self, label: str) -> bool:
        return any(self.same_label(label, deleted) for deleted in self.deleted)


COLLINS = EvalbParameters(
    deleted=frozenset({"TOP", "-NONE-", ",", ":", "``", "''", "."}),
    deleted_for_length=frozenset({"-NONE-"}),
    equal_labels=frozenset({frozenset({"ADVP", "PRT"})}),
)


def cut_label(label: str) -> str:
    """
    >>> cut_label("NP-SBJ=1"), cut_label("NT-7")
    ('NP', 'NT')
    """
    return re.split("[-=]", label, maxsplit=1)[0]


def parse_parameters(text: str, name: str) -> EvalbParameters:
    if not text.strip():
        raise InputError(f"{name}: the parameter file is empty")
    found = EvalbParameters()
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.split()
        if not fields or fields[0].startswith("#"):
            continue
        with errors_in(f"{name}, line {number}"):
            found = _with_setting(found, fields[0], fields[1:])
    return found


def _with_setting(old: EvalbParameters, key: str, values: list[str]) -> EvalbParameters:
    if key not in _VALUES_TAKEN:
        raise unknown("EVALB parameter", key, _VALUES_TAKEN)
    if len(values) != _VALUES_TAKEN[key]:
        raise InputError(f"{key} takes {_VALUES_TAKEN[key]} value(s), not {len(values)}")
    if key in ("CUTOFF_LEN", "LABELED") and not re.fullmatch("[0-9]{1,9}", values[0]):
        raise InputError(f"{key} takes a whole number, not {values[0]!r}")
    match key:
        case "CUTOFF_LEN":
            return replace(old, cutoff=int(values[0]))
        case "LABELED":
            return replace(old, labelled=int(values[0]) != 0)
        case "DELETE_LABEL":
            return replace(old, deleted=old.deleted.union(values))
        case "DELETE_WORD":
            return replace(old, deleted_words=old.deleted_words.union(values))
        case "DELETE_ROOT_PRETERMS" if values != ["0"]:
            raise InputError(f"{key} is not supported; list the tags with DELETE_LABEL")
        case "DELETE_LABEL_FOR_LENGTH":
            return replace(old, deleted_for_length=old.deleted_for_length.union(values))
        case "QUOTE_LABEL":
            return replace(old, quote_labels=old.quote_labels.union(values))
        case "EQ_LABEL":
            return replace(old, equal_labels=old.equal_labels | {frozenset(values)})
        case "EQ_WORD":
            return replace(old, equal_words=old.equal_words | {frozenset(values)})
    return old


@dataclass(frozen=True)
class Protocol:
    name: str
    summary: str
    punctuation: Literal["drop", "keep", "classic", "listed", "evalb"] = "drop"
    one_word_spans: bool = False
    whole_sentence: Literal["dropped", "counted", "second copy", "as written"] = "dropped"
    min_length: int = 2
    labelled: bool = False
    keep_case: bool = False
    listed: frozenset[str] = frozenset()
    empty_tags: frozenset[str] = frozenset()
    evalb: EvalbParameters | None = None
    # Whether `nmod:poss` is another relation than `nmod`.
    subtypes: bool = True
    changes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "+".join((self.name, *self.changes))

    @property
    def counts_second_root(self) -> bool:
        return self.whole_sentence in ("second copy", "as written")

    def for_strings(self) -> "Protocol":
        """Symbols have no case or punctuation, and short strings are part of the distribution."""
        return replace(
            self,
            punctuation="listed" if self.listed else "keep",
            min_length=0,
            keep_case=True,
            changes=(*self.changes, "all-strings"),
        )

    def kept_tokens(self, gold: Treebank) -> Bools:
        """Gold decides which tokens go, since predictions carry dummy tags."""
        if self.punctuation == "keep":
            return gold.is_not_trace
        if self.punctuation == "classic":
            return classic_words(gold, self.name)
        if self.punctuation == "listed":
            is_listed = self.listed.__contains__
            goes = gold.tags.where(is_listed) | gold.words.where(is_listed)
        elif self.punctuation == "evalb" and self.evalb:
            goes = gold.tags.where(self.evalb.deleted.__contains__)
            if self.evalb.deleted_words:
                goes |= gold.words.where(self.evalb.deleted_words.__contains__)
        else:
            goes = punctuation(gold)
        return gold.is_not_trace & ~goes

    def phrases(self, nodes: Spans, lengths: Ints) -> Spans:
        """The nodes of cleaned trees, with plain labels and without wrappers."""
        if self.evalb:
            nodes = nodes.relabel(cut_label)
            return nodes.keep(~nodes.has_label(self.evalb.deletes_node))
        wrapper = nodes.has_label(WRAPPERS.__contains__) & nodes.covers(lengths)
        return nodes.keep(~wrapper).relabel(plain_label)

    def gapped(self, nodes: Sequence[Phrase]) -> list[Phrase]:
        """The same for one sentence's nodes with gaps."""
        if self.evalb:
            cut = ((words, cut_label(label)) for words, label in nodes)
            return [node for node in cut if not self.evalb.deletes_node(node[1])]
        return [(words, plain_label(label)) for words, label in nodes]

    def brackets(self, phrases: Spans, lengths: Ints) -> Spans:
        """The phrases that count towards a score."""
        if self.whole_sentence == "as written":
            return phrases
        spans = phrases.keep(phrases.widths >= (1 if self.one_word_spans else 2))
        if self.whole_sentence == "counted":
            return spans.union(Spans.whole(lengths)).distinct()
        whole = spans.covers(lengths)
        if self.whole_sentence == "second copy":
            copies = np.flatnonzero(whole)
            whole[copies[np.diff(spans.sentence[copies], prepend=-1) == 0]] = False
        return spans.keep(~whole).distinct()

    def induced(self, spans: Spans, lengths: Ints) -> Spans:
        """The brackets that count among an inducer's spans. Its trees always have a root."""
        if self.evalb:
            spans = self.phrases(with_root(spans.keep(spans.widths > 0), lengths), lengths)
        else:
            spans = spans.distinct()
        return self.brackets(spans, lengths)

    def same_label(self, one: str, other: str) -> bool:
        return not self.labelled or (self.evalb or COLLINS).same_label(one, other)


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("standard", "No punctuation, one-word or whole-sentence spans"),
        Protocol(
            "katrenko2010",
            "Punctuation kept, one-word phrases count, no whole-sentence span",
            punctuation="keep",
            one_word_spans=True,
        ),
        Protocol(
            "klein2004",
            "The 36 Penn word tags only; the whole sentence counts, on both sides",
            punctuation="classic",
            whole_sentence="counted",
        ),
        Protocol(
            "kim2019",
            "The 36 Penn word tags only; a second whole-sentence span counts",
            punctuation="classic",
            whole_sentence="second copy",
        ),
        Protocol(
            "evalb",
            "EVALB's labelled scores, with the settings of COLLINS.prm or of --prm",
            punctuation="evalb",
            one_word_spans=True,
            whole_sentence="as written",
            min_length=1,
            labelled=True,
            evalb=COLLINS,
        ),
        Protocol(
            "conll18",
            "The CoNLL 2018 scorer: every word and sentence counts; relations lose their subtypes",
            punctuation="keep",
            min_length=1,
            empty_tags=frozenset({"none"}),
            subtypes=False,
        ),
    )
}


def make_protocol(
    name: str = "standard",
    *,
    punctuation: str | None = None,
    listed: Sequence[str] = (),
    empty_tags: Sequence[str] = (),
    keep_case: bool = False,
    parameters: EvalbParameters | None = None,
    unlabelled: bool = False,
) -> Protocol:
    """A named protocol with the user's changes, each of which its signature then shows."""
    require_choice("protocol", name, PROTOCOLS)
    protocol = PROTOCOLS[name]
    changes = []
    if parameters and not protocol.evalb:
        raise InputError("--prm is an EVALB parameter file, so it needs --protocol evalb")
    if parameters and parameters != protocol.evalb:
        protocol = replace(protocol, evalb=parameters, labelled=parameters.labelled)
        changes.append(f"prm={_fingerprint(parameters)}")
    if unlabelled and protocol.labelled:
        protocol = replace(protocol, labelled=False)
        changes.append("unlabelled")
    if punctuation is not None:
        require_choice("--punctuation", punctuation, ("drop", "keep"))
    if listed:
        if punctuation == "keep":
            raise InputError("--punctuation-list says what to drop; leave out --punctuation keep")
        protocol = replace(protocol, punctuation="listed", listed=frozenset(listed))
        changes.append(f"punctuation=[{' '.join(sorted(protocol.listed))}]")
    elif punctuation and (punctuation == "keep") != (protocol.punctuation == "keep"):
        protocol = replace(protocol, punctuation="keep" if punctuation == "keep" else "drop")
        changes.append(f"punctuation={punctuation}")
    if empty_tags:
        protocol = replace(protocol, empty_tags=frozenset(empty_tags))
        changes.append(f"empty=[{' '.join(sorted(protocol.empty_tags))}]")
    if keep_case:
        changes.append("keep-case")
    return replace(protocol, keep_case=keep_case, changes=tuple(changes))


def plain_label(label: str) -> str:
    """A label without function tags and indices.

    >>> [plain_label(label) for label in ("NP-SBJ-1", "NP=2", "NP-3", "-LRB-", "NT-7")]
    ['NP', 'NP', 'NP', '-LRB-', 'NT-7']
    """
    if re.fullmatch(r"N?T-\d+", label):
        return label
    return cut_label(label) or label


def with_root(spans: Spans, lengths: Ints) -> Spans:
    """In tree order, with the whole sentence added wherever it is missing."""
    rootless = (arrays.row_sums(spans.covers(lengths), spans.offsets) == 0) & (lengths > 0)
    return Spans.whole(lengths).keep(rootless).union(spans).in_tree_order()


def _fingerprint(parameters: EvalbParameters) -> str:
    pairs = (parameters.equal_labels, parameters.equal_words)
    lists = [sorted(parameters.deleted), sorted(parameters.deleted_for_length)]
    equal = [sorted(sorted(pair) for pair in group) for group in pairs]
    lists += [sorted(parameters.quote_labels)] if parameters.quote_labels else []
    if parameters.deleted_words:
        lists.append(["DELETE_WORD", *sorted(parameters.deleted_words)])
    return arrays.digest(repr((parameters.labelled, parameters.cutoff, lists, equal)))[:8]
