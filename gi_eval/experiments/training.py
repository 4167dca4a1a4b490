"""The sentences that learners get beside, or in place of, the scored ones."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from gi_eval.data.arrays import Bools
from gi_eval.data.corpus import Corpus
from gi_eval.data.languages import is_named, parse_lengths, spelt
from gi_eval.data.notes import Note
from gi_eval.data.splits import Split, nested_samples
from gi_eval.errors import DoubtfulTextError, InputError
from gi_eval.loading.load import Source, open_corpus
from gi_eval.options.declaration import narrowed, with_defaults
from gi_eval.options.fitting import InduceOptions
from gi_eval.options.reading import Loading
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.seeds import derive


@dataclass(frozen=True, eq=False)
class TrainingSources:
    corpus: Split | None = None
    dev: Split | None = None
    # With a length limit of its own and no corpus: the scored treebank under that limit, and
    # which of its sentences are not scored.
    relimited: Corpus | None = None
    unscored: Bools | None = None
    signature: str = ""
    notes: list[Note] = field(default_factory=list)
    # `corpus` is that of this seed. Where gi-eval draws or subsamples it, another seed has its own.
    seed: int = 0
    draw: Callable[[int], Corpus] | None = None
    # On a learning curve: the size of `corpus`, and the number of its repeat.
    subsample: tuple[int, int] | None = None

    @classmethod
    def of(cls, train: Corpus, seed: int) -> "TrainingSources":
        return cls(
            Split.whole(train),
            signature=f" | train:{train.name} #{train.source.digest[:10]}",
            notes=[note.about("Training corpus") for note in train.notes_on_use()],
            seed=seed,
        )

    @classmethod
    def open(
        cls, source: Corpus | Source, scored: Corpus, options: InduceOptions, as_strings: bool
    ) -> "TrainingSources":
        """Load the training and dev corpora, cleaned as the scored one is."""
        if not options["train_max_length"]:
            return cls._read(source, scored, options, as_strings)
        # Loading knows a length limit by one name only.
        flags = ("--max-length", "--train-max-length")
        try:
            found = cls._read(source, scored, options, as_strings)
        except InputError as error:
            raise InputError(str(error).replace(*flags)) from error
        return replace(found, notes=[replace(n, text=n.text.replace(*flags)) for n in found.notes])

    @classmethod
    def _read(
        cls, source: Corpus | Source, scored: Corpus, options: InduceOptions, as_strings: bool
    ) -> "TrainingSources":
        found, limit, train = cls(), options["train_max_length"], options["train"]
        if train is not None or options["train_sections"] or (as_strings and is_named(source)):
            own = _training_source(source, options)

            @cache
            def draw(seed: int) -> Corpus:
                # A named language trains on the sample that `bounds` and `train` draw of it.
                seed = seed if train is None else derive(seed, "train")
                return _cleaned_like(scored, own, options, "training", seed, as_strings)

            first = draw(options["seed"])
            is_drawn = is_named(own) or is_grammar_file(own, first)
            found = replace(cls.of(first, options["seed"]), draw=draw if is_drawn else None)
        elif limit:
            relimited = scored.up_to(limit)
            unscored = ~np.isin(relimited.rows, scored.rows)
            more = f"Learners also get {plural(int(unscored.sum()), 'longer sentence')}."
            unfitted = int(np.count_nonzero(~np.isin(scored.rows, relimited.rows)))
            fewer = (
                f"Learners are not fitted on {plural(unfitted, 'longer sentence')}, still scored."
            )
            notes = [more] if unscored.any() else [fewer] if unfitted else []
            found = cls(relimited=relimited, unscored=unscored, notes=list(map(Note, notes)))
        if limit:
            found = replace(found, signature=f"{found.signature} | train-max-length:{limit}")
        return found if options["dev"] is None else found._with_dev(scored, options, as_strings)

    def of_seed(self, seed: int, size: int | None = None) -> Split | None:
        """The training sentences of one seed; with `size`, a random subset of so many."""
        if self.corpus is None or (seed == self.seed and not size):
            return self.corpus
        whole = Split.whole(self.draw(seed) if self.draw else self.corpus.corpus)
        size, repeat = (size, 0) if size else self.subsample or (len(whole), 0)
        # A grammar's draws may lose a different number of sentences to the protocol.
        size = size if seed == self.seed else min(size, len(whole))
        return nested_samples(whole, [size], repeat + 1, seed)[size][-1]

    def within_length(self, split: Split, labelled: Bools | None) -> tuple[Split, Bools | None]:
        """What is left of `split` under `--train-max-length`, or what that adds to it."""
        if self.relimited is None or self.unscored is None:
            return split, labelled
        lines, own = self.relimited.rows, split.corpus.rows[split.rows]
        # Where only some trees are given, the longer sentences must not add more.
        added = self.unscored & (labelled is None or not labelled.all())
        rows = np.flatnonzero(np.isin(lines, own) | added)
        if not len(rows):
            raise InputError(f"--train-max-length leaves no sentence of {split.name} to fit on")
        marks = None if labelled is None else np.isin(lines[rows], own[labelled])
        return Split(self.relimited, rows, split.name), marks

    def _with_dev(
        self, scored: Corpus, options: InduceOptions, as_strings: bool
    ) -> "TrainingSources":
        assert options["dev"] is not None
        seed = derive(options["seed"], "dev")
        corpus = _cleaned_like(scored, options["dev"], options, "dev", seed, as_strings)
        whole = Split.whole(corpus)
        shared = whole.also_in(Split.whole(scored))
        training = Split.whole(self.relimited) if self.relimited else self.corpus
        if training and not self.draw:
            shared |= whole.also_in(training)
        if shared.all():
            raise InputError("every sentence of --dev is also scored or trained on; give others")
        notes = [note.about("Dev corpus") for note in corpus.notes_on_use()]
        if shared.any():
            count = plural(int(shared.sum()), "dev sentence")
            notes.append(Note(f"Left out {count}, also scored or trained on."))
        dev = whole.within(np.flatnonzero(~shared), "dev")
        return replace(
            self,
            dev=dev,
            signature=f"{self.signature} | dev:{corpus.name} #{corpus.source.digest[:10]}",
            notes=self.notes + notes,
        )


def is_grammar_file(source: object, corpus: Corpus) -> bool:
    """Whether the corpus was drawn from the grammar in a file, so that it depends on the seed."""
    is_file = isinstance(source, str | os.PathLike) and Path(source).is_file()
    return is_file and corpus.source.format == "grammar"


def _training_source(source: Corpus | Source, options: InduceOptions) -> Corpus | Source:
    train, sections = options["train"], options["train_sections"]
    if train is None and sections and not options["sections"]:
        raise InputError("--train-sections needs --train, or --sections for the part to score")
    train = source if train is None else train
    if sections and not isinstance(train, str | os.PathLike):
        raise InputError("--train-sections chooses files, so the training corpus must be a path")
    if options["train_lengths"] is not None and not is_named(train):
        raise InputError("--train-lengths is for a named language, such as tomita4")
    return train


def _cleaned_like(
    scored: Corpus,
    source: Corpus | Source,
    options: InduceOptions,
    role: str,
    seed: int,
    as_strings: bool,
) -> Corpus:
    limit, lengths = options["train_max_length"], options["train_lengths"]
    own: dict[str, object] = {"seed": seed}
    own["sections"] = options["train_sections"] if role == "training" else None
    if lengths is not None:
        own["lengths"] = spelt(parse_lengths(lengths, "--train-lengths"))
    if as_strings:
        # Strings are read as they are written, so their protocols need not be the same.
        own["max_length"] = limit or options["max_length"]
        return open_corpus(source, narrowed(Loading, options, **own), as_strings)
    if isinstance(source, Corpus):
        if str(source.protocol) != str(scored.protocol):
            raise InputError(
                f"the {role} corpus is under protocol {source.protocol}, not {scored.protocol}"
            )
        return source.up_to(limit) if limit else source
    shared = ("encoding", "column", "speakers", "tokenise", "skip_bad", "sample_size", "lengths")
    reading = {name: value for name, value in options.items() if name in shared}
    reading |= {"protocol": scored.protocol, "max_length": limit or scored.selection.max_length}
    try:
        corpus = open_corpus(source, with_defaults(Loading, reading | own))
    except DoubtfulTextError:
        # --from is of the scored corpus, whose format need not be this one's.
        if options["from_format"] != "text":
            raise
        corpus = open_corpus(
            source, with_defaults(Loading, reading | own | {"from_format": "text"})
        )
    if str(corpus.protocol) != str(scored.protocol):
        raise InputError(f"the {role} corpus holds strings of symbols, and the scored one does not")
    return corpus
