"""The sentences that learners get beside, or in place of, the scored ones."""

import os
from dataclasses import dataclass, field, replace

import numpy as np

from gi_eval.data.arrays import Bools
from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split
from gi_eval.errors import InputError
from gi_eval.loading.load import Source, load
from gi_eval.options.declaration import with_defaults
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
    notes: list[str] = field(default_factory=list)

    @classmethod
    def open(
        cls, source: Corpus | Source, scored: Corpus, options: InduceOptions
    ) -> "TrainingSources":
        """Load the training and dev corpora, cleaned as the scored one is."""
        if not options["train_max_length"]:
            return cls._read(source, scored, options)
        # Loading knows a length limit by one name only.
        flags = ("--max-length", "--train-max-length")
        try:
            found = cls._read(source, scored, options)
        except InputError as error:
            raise InputError(str(error).replace(*flags)) from error
        return replace(found, notes=[note.replace(*flags) for note in found.notes])

    @classmethod
    def _read(
        cls, source: Corpus | Source, scored: Corpus, options: InduceOptions
    ) -> "TrainingSources":
        found, limit = cls(), options["train_max_length"]
        if options["train"] is not None or options["train_sections"]:
            train = _training_corpus(source, scored, options)
            found = cls(
                Split.whole(train),
                signature=f" | train:{train.name} #{train.source.digest[:10]}",
                notes=[f"Training corpus: {note}" for note in train.notes],
            )
        elif limit:
            relimited = scored.up_to(limit)
            unscored = ~np.isin(relimited.rows, scored.rows)
            more = f"Learners also get {plural(int(unscored.sum()), 'longer sentence')}."
            unfitted = int(np.count_nonzero(~np.isin(scored.rows, relimited.rows)))
            fewer = (
                f"Learners are not fitted on {plural(unfitted, 'longer sentence')}, still scored."
            )
            notes = [more] if unscored.any() else [fewer] if unfitted else []
            found = cls(relimited=relimited, unscored=unscored, notes=notes)
        if limit:
            found = replace(found, signature=f"{found.signature} | train-max-length:{limit}")
        return found if options["dev"] is None else found._with_dev(scored, options)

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

    def _with_dev(self, scored: Corpus, options: InduceOptions) -> "TrainingSources":
        assert options["dev"] is not None
        corpus = _cleaned_like(scored, options["dev"], options, "dev")
        shared = Split.whole(corpus).also_in(Split.whole(scored))
        if shared.all():
            raise InputError("every sentence of --dev is also scored; it must hold other ones")
        notes = [f"Dev corpus: {note}" for note in corpus.notes]
        if shared.any():
            notes.append(f"Left out {plural(int(shared.sum()), 'dev sentence')}, also scored.")
        dev = Split.whole(corpus).within(np.flatnonzero(~shared), "dev")
        training = Split.whole(self.relimited) if self.relimited else self.corpus
        if training and (count := int(dev.also_in(training).sum())):
            notes.append(f"Not held out: the training corpus has {plural(count, 'dev sentence')}.")
        return replace(
            self,
            dev=dev,
            signature=f"{self.signature} | dev:{corpus.name} #{corpus.source.digest[:10]}",
            notes=self.notes + notes,
        )


def _training_corpus(source: Corpus | Source, scored: Corpus, options: InduceOptions) -> Corpus:
    train, sections = options["train"], options["train_sections"]
    if train is None and not options["sections"]:
        raise InputError("--train-sections needs --train, or --sections for the part to score")
    train = source if train is None else train
    if sections and not isinstance(train, str | os.PathLike):
        raise InputError("--train-sections chooses files, so the training corpus must be a path")
    return _cleaned_like(scored, train, options, "training", sections)


def _cleaned_like(
    scored: Corpus,
    source: Corpus | Source,
    options: InduceOptions,
    role: str,
    sections: str | None = None,
) -> Corpus:
    limit = options["train_max_length"]
    if isinstance(source, Corpus):
        if str(source.protocol) != str(scored.protocol):
            raise InputError(
                f"the {role} corpus is under protocol {source.protocol}, not {scored.protocol}"
            )
        return source.up_to(limit) if limit else source
    reading = {
        "protocol": scored.protocol,
        "max_length": limit or scored.selection.max_length,
        "sections": sections,
        "seed": derive(options["seed"], role),
        "encoding": options["encoding"],
        "column": options["column"],
        "speakers": options["speakers"],
        "tokenise": options["tokenise"],
        "skip_bad": options["skip_bad"],
        "sample_size": options["sample_size"],
        "lengths": options["train_lengths"] or options["lengths"],
    }
    corpus = load(source, with_defaults(Loading, reading))
    if str(corpus.protocol) != str(scored.protocol):
        raise InputError(f"the {role} corpus holds strings of symbols, and the scored one does not")
    return corpus
