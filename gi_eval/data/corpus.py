"""A treebank under a protocol: the sentences that inducers see and the brackets that count."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.empties import by_tag
from gi_eval.data.gaps import Phrases, gapped_nodes
from gi_eval.data.notes import Note, merged
from gi_eval.data.protocol import Protocol
from gi_eval.data.punctuation import punctuation, punctuation_with_notes
from gi_eval.data.spans import NO_LABEL, Spans, brackets_at_words
from gi_eval.data.strings import Strings, lower_cased
from gi_eval.data.treebank import WRAPPERS, Treebank
from gi_eval.errors import InputError, require_choice, require_count
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural
from gi_eval.version import __version__

if TYPE_CHECKING:
    import nltk


@dataclass(frozen=True)
class Selection:
    max_length: int | None = None
    tags: tuple[str, ...] = ()
    words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.max_length is not None:
            require_count("--max-length", self.max_length, 1)

    def __str__(self) -> str:
        parts = [f"max-length:{self.max_length or 'none'}"]
        parts += [f"with-tag:{tag}" for tag in self.tags]
        parts += [f"with-word:{word}" for word in self.words]
        return " | ".join(parts)

    def apply(
        self, name: str, treebank: Treebank, lengths: Ints, min_length: int
    ) -> tuple[Ints, dict[str, int]]:
        """The sentences that pass, and how many each filter left out."""
        passing = np.ones(len(treebank), bool)
        left_out: dict[str, int] = {}
        for reason, passes in self._filters(treebank, lengths, min_length):
            count = int((passing & ~passes).sum())
            passing &= passes
            if not passing.any():
                if not treebank.has_trees and lengths.max() == 1 and not left_out:
                    reason += "; --tokenise characters reads a text without spaces"
                raise InputError(
                    f"no sentences are left in {name}: {plural(count, 'sentence')} {reason}"
                )
            if count:
                left_out[reason] = count
        too_long = np.flatnonzero(passing & (lengths > limits.SENTENCE_WORDS))
        if len(too_long):
            raise InputError(
                f"{treebank.origin(too_long[0])}: a sentence of {lengths[too_long[0]]:,} words is "
                f"past the limit of {limits.SENTENCE_WORDS:,}; --max-length leaves it out"
            )
        return np.flatnonzero(passing), left_out

    def _filters(
        self, treebank: Treebank, lengths: Ints, min_length: int
    ) -> list[tuple[str, Bools]]:
        def holding(tokens: Bools) -> Bools:
            return arrays.row_sums(tokens, treebank.words.offsets) > 0

        short = f"with fewer than {plural(min_length, 'word')} after cleaning"
        filters = [(short, lengths >= min_length)]
        if treebank.has_trees and "XX" in treebank.tags.vocabulary:
            # OntoNotes gives a sentence that nobody parsed a wrapper over words tagged XX.
            phrases = treebank.nodes.keep(~treebank.nodes.has_label(WRAPPERS.__contains__))
            unparsed = holding(treebank.tags.where("XX".__eq__)) & (phrases.counts == 0)
            # A parser may give every word that tag.
            unparsed &= treebank.has_tags or not phrases.total
            filters.append(("without a parse (no phrase, and tags XX)", ~unparsed))
        if self.max_length:
            long = f"longer than --max-length {self.max_length}"
            filters.append((long, lengths <= self.max_length))
        for tag in self.tags:
            found = treebank.tags.where(tag.__eq__)
            filters.append((f"without the tag {tag} (--with-tag)", holding(found)))
        for word in self.words:
            found = treebank.words.map(lower_cased).where(lower_cased(word).__eq__)
            filters.append((f"without the word {word} (--with-word)", holding(found)))
        return filters


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Made by `load_corpus`. Public: `name`, `words`, `tags`, `gold`, `notes`, `to_nltk`."""

    name: str
    protocol: Protocol
    selection: Selection
    source: Treebank
    # Which tokens of `source` the protocol keeps, and which of its sentences are in use.
    kept: Bools
    rows: Ints
    lengths: Ints
    # Every node of the cleaned trees, whether or not it counts towards a score.
    phrases: Spans
    left_out: dict[str, int]
    discontinuous: int
    # The files of its folder or archive that were not read, each with the reason.
    passed_over: dict[str, str] = field(default_factory=dict)

    @classmethod
    def clean(
        cls, name: str, source: Treebank, protocol: Protocol, selection: Selection
    ) -> "Corpus":
        kept = protocol.kept_tokens(source)
        lengths = arrays.row_sums(kept, source.words.offsets)
        rows, left_out = selection.apply(name, source, lengths, protocol.min_length)
        nodes, scattered = source.project(source.positions(kept))
        phrases = protocol.phrases(nodes.take(rows), lengths[rows])
        dropped = int(scattered[rows].sum())
        return cls(
            name, protocol, selection, source, kept, rows, lengths[rows], phrases, left_out, dropped
        )

    def up_to(self, max_length: int) -> "Corpus":
        """The same treebank under another limit on the length of sentences."""
        selection = replace(self.selection, max_length=max_length)
        return Corpus.clean(self.name, self.source, self.protocol, selection)

    def keeping(self, kept: Bools) -> "Corpus":
        """The same sentences, with another choice among the tokens of `source`."""
        lengths = arrays.row_sums(kept, self.source.words.offsets)[self.rows]
        nodes, _ = self.source.project(self.source.positions(kept))
        phrases = self.protocol.phrases(nodes.take(self.rows), lengths)
        return replace(self, kept=kept, lengths=lengths, phrases=phrases)

    def per_word(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a value for each token of `source`, those of this corpus's words."""
        in_use = np.zeros(len(self.source), bool)
        in_use[self.rows] = True
        return values.compress(self.kept & np.repeat(in_use, self.source.words.lengths))

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {plural(len(self), 'sentence')} under {self.protocol}>"

    @cached_property
    def words(self) -> Strings:
        words = self.source.words.keep_tokens(self.kept).take(self.rows)
        return words if self.protocol.keep_case else words.map(lower_cased)

    @cached_property
    def tags(self) -> Strings | None:
        if not self.source.has_tags:
            return None
        tags = self.source.tags.keep_tokens(self.kept).take(self.rows)
        return tags.map(lambda tag: tag or NO_LABEL)

    @cached_property
    def gold(self) -> Spans:
        self.require_trees("this", "`gi-eval induce` and `gi-eval overfit` work on plain text")
        return self.protocol.brackets(self.phrases, self.lengths)

    @cached_property
    def gapped(self) -> Phrases | None:
        """The phrases with gaps, which `phrases` and `gold` leave out."""
        nodes = gapped_nodes(self.source, self.source.positions(self.kept), self.rows)
        return nodes and list(map(self.protocol.gapped, nodes))

    @property
    def relations(self) -> Strings | None:
        relations = self.source.relations
        return relations and relations.keep_tokens(self.kept).take(self.rows)

    @cached_property
    def heads(self) -> Ints | None:
        """For each word, the position of its gold head (-1 for the root), if the file has heads."""
        heads = self.source.project_heads(self.source.positions(self.kept))
        if heads is None:
            return None
        offsets = arrays.offsets_of(self.kept)[self.source.words.offsets]
        return heads[arrays.take_rows(offsets, self.rows)[0]]

    @cached_property
    def with_punctuation(self) -> "Corpus":
        """The same sentences, for an inducer that is shown their punctuation."""
        source, shown = self.source, self.source.is_not_trace
        lengths = arrays.row_sums(shown, source.words.offsets)[self.rows]
        return replace(self, kept=shown, lengths=lengths, phrases=Spans.empty(len(self)))

    @cached_property
    def with_case(self) -> "Corpus":
        """The same words, for an inducer that reads them as they were cased."""
        return replace(self, protocol=replace(self.protocol, keep_case=True))

    @cached_property
    def is_scored(self) -> Bools:
        """For each token of `with_punctuation`, whether it is among this corpus's words."""
        return self.with_punctuation.per_word(self.kept)

    @cached_property
    def _token_notes(self) -> list[str]:
        source = self.source
        if self.protocol.punctuation == "drop":
            return punctuation_with_notes(source)[1]
        if self.protocol.punctuation == "classic":
            lost = source.is_not_trace & ~punctuation(source) & ~self.kept
            if lost.any():
                return [
                    f"Removed for want of one of the 36 Penn word tags: {by_tag(source, lost)}."
                ]
        return []

    @property
    def notes(self) -> list[str]:
        """Everything that was left out on the way from the file."""
        return list(map(str, self.notes_on_use(keeps_gaps=False)))

    def notes_on_use(self, keeps_gaps: bool = False) -> list[Note]:
        notes = [*self.source.notes, *map(Note.on_column, self._token_notes)]
        if broken := self.source.broken:
            count = plural(len(broken), "broken tree")
            notes.append(Note(f"Skipped {count}; the first: {broken[0]}."))
        for why, sentences in self.left_out.items():
            notes.append(Note.on_column(f"Left out {plural(sentences, 'sentence')} {why}."))
        if self.discontinuous and not keeps_gaps:
            notes.append(Note(f"Dropped {plural(self.discontinuous, 'discontinuous node')}."))
        if self.protocol.evalb and (wrappers := counted_wrappers(self.phrases, self.lengths)):
            notes.append(wrappers.about("gold"))
        elif (
            self.protocol.counts_second_root and (root_copies(self.phrases, self.lengths) > 1).all()
        ):
            notes.append(
                Note("Every gold tree has a doubled root, whose second copy counts as a bracket.")
            )
        return merged(notes)

    def signature(self, seed: int) -> str:
        return (
            f"corpus:{self.name} #{self.source.digest[:10]} | protocol:{self.protocol} | "
            f"{self.selection} | seed:{seed} | gi-eval:{__version__}"
        )

    def require_trees(self, purpose: str, instead: str) -> None:
        if not self.source.has_trees:
            if self.source.labels is not None:
                instead += "; `gi-eval language` scores any learner on labelled strings"
            raise InputError(f"{purpose} needs gold trees, and {self.name} has none; {instead}")

    def tokens(self, kind: str) -> Strings:
        require_choice("tokens", kind, ("words", "tags"))
        if kind == "words":
            return self.words
        if self.tags is None:
            raise InputError(f"{self.name} has no tags; use words (tokens=words, --tokens words)")
        return self.tags

    def to_nltk(self) -> list["nltk.Tree"]:
        """The cleaned trees, with every phrase that still holds a word."""
        from nltk import Tree

        trees = []
        for index, words in enumerate(self.words):
            tags = self.tags[index] if self.tags else [NO_LABEL] * len(words)
            stack = [Tree("TOP", [])]
            brackets = brackets_at_words(self.phrases.labelled(index), len(words))
            for word, tag, (opened, closed) in zip(words, tags, brackets, strict=True):
                stack += [Tree(label, []) for label in opened]
                stack[-1].append(Tree(tag, [word]))
                for _ in range(closed):
                    finished = stack.pop()
                    stack[-1].append(finished)
            top = stack[0]
            trees.append(top[0] if len(top) == 1 and self.phrases.counts[index] else top)
        return trees


def root_copies(phrases: Spans, lengths: Ints) -> Ints:
    """For each sentence, how many phrases cover all of it."""
    return arrays.row_sums(phrases.covers(lengths), phrases.offsets)


def counted_wrappers(phrases: Spans, lengths: Ints) -> Note | None:
    """A note on the wrappers that an EVALB parameter file does not delete, if there are any."""
    is_wrapper = phrases.has_label(WRAPPERS.__contains__) & phrases.covers(lengths)
    if not (count := int(np.count_nonzero(is_wrapper))):
        return None
    text = (
        "(unlabelled, TOP or ROOT) count as brackets, as in EVALB; the parameter file deletes "
        "only the labels that it lists."
    )
    return Note.counting(count, "wrapper", text)
