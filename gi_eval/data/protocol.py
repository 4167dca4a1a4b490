"""Protocols: the named conventions for which tokens and brackets count, in gold and prediction."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.gaps import Phrase
from gi_eval.data.spans import Spans
from gi_eval.data.treebank import NO_TAG, TRACE, WRAPPERS, Treebank
from gi_eval.errors import InputError, errors_in, require_choice, unknown

# A tag set is recognised when it accounts for this share of the tagged words.
_RECOGNISED = 0.8
# A tag is taken for what this share of its tokens look like.
NEARLY_ALL = 0.9
_RARE = 5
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


def _tags(text: str) -> frozenset[str]:
    return frozenset(text.split())


CLASSIC_WORD_TAGS = _tags(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB"
)
_PENN = _tags(", . : `` '' -LRB- -RRB- $ # HYPH NFP ( )")
UD_WORD_TAGS = _tags("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ SYM VERB")
# With the tags that only the 12-tag universal set has.
_UNIVERSAL = UD_WORD_TAGS | _tags("CONJ PRT .")
# Each of these tags gives its tag set away: UD, Alpino, Chinese, NEGRA and TIGER, CESS-ESP.
_TELLING = _tags(
    "PUNCT punct PU $, $. $( $*LRB* $[ Faa Fat Fc Fca Fct Fd Fe Fg Fh Fia Fit Fp Fpa Fpt Fs Fx Fz"
)
KNOWN_TAGS = CLASSIC_WORD_TAGS | UD_WORD_TAGS | _PENN | _TELLING
_NAMED_PUNCTUATION = re.compile(r"(?i:p[uo]nc.*)|yy[A-Z]+")
_SPELT_MARK = re.compile(r"`+|[-*][LR][RSC]B[-*]")
_CURRENCY = re.compile(r"[A-Z]*[$£€¥]")
# Marks that are read aloud, then all that are words unless a tag says otherwise, and then with
# them the others that a treebank may count as words.
_SPOKEN = frozenset("%‰&@§")
_SYMBOLS = _SPOKEN | frozenset("#*/")
_MAY_BE_WORDS = _SYMBOLS | frozenset("-'’")
# Those, and brackets: a file with no other mark is cleaned already, or of a formal language.
_OPERATORS = _MAY_BE_WORDS | frozenset("()[]{}")
_KINDS = ("word", "mark", "spoken", "currency", "symbol")


def is_punctuation_mark(word: str) -> bool:
    """
    >>> [is_punctuation_mark(word) for word in ("...", "¿", "$", "U.S.")]
    [True, True, False, False]
    """
    return not word[:1].isalnum() and all(unicodedata.category(each)[0] == "P" for each in word)


def punctuation(treebank: Treebank) -> Bools:
    """For each token, whether it is punctuation."""
    return punctuation_with_notes(treebank)[0]


def punctuation_with_notes(treebank: Treebank) -> tuple[Bools, list[str]]:
    """The tags of the known lists, and those that the file gives to marks alone."""
    tags, words = treebank.tags, treebank.words
    if (CLASSIC_WORD_TAGS | _PENN | {TRACE}).issuperset(tags.vocabulary):
        return tags.where(_PENN.__contains__), []
    kinds = _kinds_by_tag(treebank)
    uses = Counter({tag: counts.total() for tag, counts in kinds.items()})
    judged = set(uses) - CLASSIC_WORD_TAGS - UD_WORD_TAGS - {NO_TAG, "X"}
    if named := set(filter(_NAMED_PUNCTUATION.fullmatch, judged)):
        # Beside those, a rare tag that is only seen on marks such as / may be a preposition's.
        of_others = tags.ids[~words.where(_MAY_BE_WORDS.__contains__)]
        sure = named.union(tags.vocabulary[tag] for tag in np.unique(of_others))
        judged = {tag for tag in judged if tag in sure or uses[tag] >= _RARE}

    def given_to(*wanted: str, share: float = NEARLY_ALL) -> set[str]:
        return {t for t in judged if sum(kinds[t][kind] for kind in wanted) >= share * uses[t]}

    def has(tag_set: frozenset[str], marks: set[str]) -> bool:
        known = sum(uses[tag] for tag in tag_set | marks)
        return not tag_set.isdisjoint(uses) and known >= _RECOGNISED * (uses.total() - uses[NO_TAG])

    marks = set(filter(is_punctuation_mark, words.vocabulary))
    is_formal = bool(marks) and marks <= _OPERATORS
    signs, with_marks = given_to(*_KINDS[1:]), {tag for tag in judged if kinds[tag]["mark"]}
    evident = given_to("mark", "spoken") | (signs & given_to("mark", share=0.51))
    evident = set() if is_formal else evident
    is_known = has(_UNIVERSAL, evident) or not _TELLING.isdisjoint(uses)
    if not is_known:
        evident &= with_marks
    evident |= named
    # The Penn Treebank counts $ as punctuation, under whatever name.
    as_in_penn = evident | given_to("mark", "currency")
    if has(CLASSIC_WORD_TAGS | _PENN, as_in_penn):
        is_known, evident = True, as_in_penn
    whole = evident | (_PENN | _TELLING if is_known else set())
    mixed = (with_marks & given_to(*_KINDS[1:], share=2 / 3)) - whole

    is_mark = words.where(marks.__contains__)
    found = tags.where(whole.__contains__) | is_mark & tags.where(mixed.__contains__)
    if not is_formal:
        found |= is_mark & tags.where(NO_TAG.__eq__) & ~words.where(_SYMBOLS.__contains__)
    if not (is_known or is_formal):
        found |= is_mark & ~words.where((_MAY_BE_WORDS if evident else _SYMBOLS).__contains__)
    notes = {
        "Taken for tags of punctuation": evident - _PENN - _TELLING,
        "These tags lost their punctuation marks, but their other tokens count as words": mixed,
    }
    return found, [
        f"{what}: {' '.join(sorted(which))} (--punctuation-list overrides)."
        for what, which in notes.items()
        if which
    ]


def _kind(word: str) -> str:
    if word.isalnum():
        return "word"
    if is_punctuation_mark(word) or _SPELT_MARK.fullmatch(word):
        return "spoken" if word in _SPOKEN else "mark"
    if _CURRENCY.fullmatch(word):
        return "currency"
    return "word" if any(map(str.isalnum, word)) else "symbol"


def _kinds_by_tag(treebank: Treebank) -> dict[str, Counter[str]]:
    """For each tag, how many of its tokens are of each kind."""
    tags, words = treebank.tags, treebank.words
    kind = np.array([_KINDS.index(_kind(word)) for word in words.vocabulary], np.int32)
    cells = (tags.ids * len(_KINDS) + kind[words.ids])[treebank.is_not_trace]
    table = np.bincount(cells, minlength=len(tags.vocabulary) * len(_KINDS))
    rows = zip(tags.vocabulary, table.reshape(-1, len(_KINDS)).tolist(), strict=True)
    return {tag: Counter(dict(zip(_KINDS, row, strict=True))) for tag, row in rows if any(row)}


def classic_words(treebank: Treebank, protocol: str) -> Bools:
    """For each token, whether it has one of the 36 word tags of the Penn Treebank."""
    classic = treebank.tags.where(CLASSIC_WORD_TAGS.__contains__) & treebank.is_not_trace
    words = int((treebank.is_not_trace & ~punctuation(treebank)).sum())
    if classic.sum() < 0.9 * words:
        raise InputError(
            f"protocol {protocol} keeps only the 36 word tags of the Penn Treebank, which would "
            f"remove {words - classic.sum():,} of the {words:,} words here; "
            "use --protocol standard, or say what goes with --punctuation-list"
        )
    return classic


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
