"""Minimal pairs in `gi-eval language`: how often a model finds the good sentence likelier."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gi_eval.automata.languages.questions import Questions
from gi_eval.data.corpus import Corpus, Selection
from gi_eval.data.protocol import Protocol, make_protocol
from gi_eval.data.splits import Split, nested_samples
from gi_eval.data.table import Row
from gi_eval.data.treebank import Treebank
from gi_eval.engine.store import Arrays
from gi_eval.engine.tasks import Job
from gi_eval.engine.training import Train
from gi_eval.errors import InputError
from gi_eval.experiments.evaluation import open_corpus
from gi_eval.experiments.strings.evaluation import (
    LanguageEvaluation,
    ModelRow,
    Part,
    ScoreLogProb,
    StringTest,
    numbered,
)
from gi_eval.experiments.strings.models import open_models, row_of_model
from gi_eval.experiments.strings.samples import can_be_read_twice, for_plain_text, protocol_named
from gi_eval.experiments.systems import require_usable
from gi_eval.formats.pairs import PAIR_FORMATS, is_blimp, read_pairs
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.model import Model
from gi_eval.inducers.outside.languages import Origins
from gi_eval.loading.sources import Sources
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import as_list, declared, narrowed
from gi_eval.options.reading import Loading
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.seeds import derive

_MODEL_ENDINGS = (".att", ".dot", ".gv", ".json", ".cfg", ".pcfg")
_NOT_FOR_PAIRS = ("target", "by", "max_length", "with_word", "with_tag")
_NOT_WORDS = (("tokens", "tags"), ("tokenise", "characters"))
_MEANING = (
    "pair accuracy: how often the good sentence is the likelier. A tie counts a half, so chance "
    "is 50."
)
_SAME = (
    "same classes: pairs that the model cannot tell apart, since it merged the words that differ."
)


def are_pairs(test: object, options: LanguageOptions) -> bool:
    """Whether `test` holds minimal pairs. Zorro's files look like any text, so they need --from."""
    if options["from_format"] in PAIR_FORMATS:
        return True
    first = test[0] if isinstance(test, list | tuple) and test else test
    if options["from_format"] or not can_be_read_twice(first):
        return False
    try:
        return any(map(is_blimp, Sources(options["encoding"]).read(str(first))))
    except InputError:
        # It is a name, or else its loading will say what is wrong.
        return False


def plan_pairs(
    test: object, others: object, inducers: object, options: LanguageOptions
) -> "PairEvaluation":
    """The experiment of `language` on minimal pairs.

    After the first file, `others` may hold more files of pairs, and models.
    """
    for name, value in options.items():
        if (value and name in _NOT_FOR_PAIRS) or (name, value) in _NOT_WORDS:
            flag = declared(LanguageOptions)[name].flag
            raise InputError(f"{flag} does not apply to minimal pairs, which are all read as words")
    listed = [others] if isinstance(others, dict) else as_list(others)
    more = [each for each in listed if _is_file_of_pairs(each)]
    models = [each for each in listed if not _is_file_of_pairs(each)]
    files = as_list(test) + more
    if not all(isinstance(file, str | os.PathLike) for file in files):
        raise InputError("minimal pairs are read from files; give their paths")
    sources, seed = Sources(options["encoding"]), options["seed"]
    documents = [d for file in files for d in sources.read(os.fspath(file))]
    pairs = read_pairs(documents, options["from_format"], bool(options["tokenise"]))
    name = documents[0].name if len(documents) == 1 else f"{len(documents)} files of pairs"
    configs = [InducerConfig.of(spec) for spec in as_list(inducers)]
    train, notes = None, [*pairs.notes, *sources.notes]
    if any(config.traits.learns for config in configs):
        if options["train"] is None:
            raise InputError("a learner needs text to learn from; give --train TEXT")
        from_format = None if options["from_format"] in PAIR_FORMATS else options["from_format"]
        reading = narrowed(Loading, options, seed=derive(seed, "train"), from_format=from_format)
        train = open_corpus(options["train"], reading)
        notes += [f"Training corpus: {note}" for note in train.notes]
        protocol = train.protocol
    else:
        protocol = make_protocol(punctuation=options["punctuation"], keep_case=options["keep_case"])
    asked = _cleaned(name, pairs, protocol, seed)
    if train and (seen := int(asked.split.also_in(Split.whole(train))[::2].sum())):
        notes.append(f"The training text has the good sentence of {plural(seen, 'pair')}.")
    opened = [model for each in models for model in open_models(each, len(pairs), options)]
    entries = [row_of_model(model, asked) for model in opened]
    for config in configs:
        saved = config.saved
        own = _cleaned(name, pairs, protocol_named(saved.protocol), seed) if saved else asked
        entries += _rows_of(config, train, own, options)
    if not entries:
        raise InputError("there is nothing to score; give a model, or -i ngram --train TEXT")
    signature = asked.split.corpus.signature(seed)
    signature += f" | train:{train.name} #{train.source.digest[:10]}" if train else ""
    if not options["per_sentence"]:
        notes = [_MEANING, *notes, *[_SAME] * any(config.is_built_in for config in configs)]
    return PairEvaluation(
        asked, numbered(entries), None, signature, notes, None, options["per_sentence"]
    )


def _is_file_of_pairs(given: object) -> bool:
    return isinstance(given, str | os.PathLike) and Path(given).suffix.lower() not in _MODEL_ENDINGS


def _cleaned(name: str, pairs: Treebank, protocol: Protocol, seed: int) -> StringTest:
    """The pairs, cleaned as the training text was."""
    corpus = Corpus.clean(name, pairs, for_plain_text(protocol), Selection())
    questions = Questions(corpus.words, seed, True, False)
    return StringTest(Split.whole(corpus), questions, f"pairs {corpus.words.digest}")


def _rows_of(
    config: InducerConfig, train: Corpus | None, test: StringTest, options: LanguageOptions
) -> Iterator[ModelRow]:
    if not config.traits.has_log_prob:
        raise InputError(f"{config.label} has no method log_prob, so it cannot judge minimal pairs")
    require_usable(config, test.split.corpus)
    samples: dict[int, list[Split]] = {0: [test.split]}
    sizes = as_list(options["sizes"]) if config.traits.learns else []
    if train and config.traits.learns:
        require_usable(config, train)
        if config.traits.supervision == "required":
            train.require_trees(config.label, "give --train a treebank")
        samples = nested_samples(Split.whole(train), sizes or [len(train)], 1, options["seed"])
    kind = _ScorePairs if config.is_built_in else ScoreLogProb
    for size, (split,) in samples.items():
        task = kind(test, Train(config, options["seed"], split))
        yield ModelRow(config.label, task, Origins(None, "log_prob"), size if sizes else None)


class _ScorePairs(ScoreLogProb):
    def job(self) -> Job:
        text = Text.of(self.test.split, self.train.config.traits)
        return partial(_with_classes, super().job(), text)


def _with_classes(logs: Job, text: Text, model: Model) -> Arrays:
    merged = model.inducer.merged_words(text.tokens)
    # No word holds a line break, so a class cannot be taken for one.
    keys = text.tokens.map(lambda word: f"\n{merged[word]}" if word in merged else word).keys()
    is_same = [good == bad for good, bad in zip(keys[::2], keys[1::2], strict=True)]
    return logs(model) | {"same": np.repeat(is_same, 2)}


@dataclass(frozen=True, eq=False)
class PairEvaluation(LanguageEvaluation):
    """The table of accuracies on minimal pairs. Each good sentence stands before its bad one."""

    def parts(self) -> list[Part]:
        source = self.test.split.corpus.source
        files = [
            Part({"file": name}, source.file == place) for place, name in enumerate(source.files)
        ]
        return files + [Part({"file": "all"}, np.ones(len(source), bool))] * (len(files) > 1)

    def about_string(self, row: int) -> Row:
        source = self.test.split.corpus.source
        return {"file": source.files[source.file[row]], "label": "bad" if row % 2 else "good"}

    def beside_the_truth(self, answers: Arrays, part: Part) -> tuple[Arrays, Row, list[str]]:
        counts: Row = {"pairs": int(part.holds.sum()) // 2}
        if "logs" not in answers:
            return {}, counts, []
        good, bad = answers["logs"][part.holds].reshape(-1, 2).T
        # The same terms, added in another order, differ in their last digits.
        is_tie = np.isclose(good, bad, rtol=1e-12, atol=0)
        counts["ties"] = 100 * float(is_tie.mean())
        if "same" in answers:
            counts["same_classes"] = 100 * float(answers["same"][part.holds].mean())
        return {"wins": np.where(is_tie, 0.5, good > bad)}, counts, []
