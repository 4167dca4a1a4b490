"""Minimal pairs: telling their files from others, and cleaning them as the training text is."""

import os
from pathlib import Path

from gi_eval.automata.languages.questions import Questions
from gi_eval.data.corpus import Corpus, Selection
from gi_eval.data.notes import Note
from gi_eval.data.protocol import make_protocol
from gi_eval.data.splits import Split
from gi_eval.errors import InputError
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import seed_list
from gi_eval.experiments.strings.answers import StringTest
from gi_eval.experiments.strings.samples import can_be_read_twice, for_plain_text
from gi_eval.experiments.training import TrainingSources
from gi_eval.formats.pairs import PAIR_FORMATS, is_blimp, read_pairs
from gi_eval.loading.load import open_corpus
from gi_eval.loading.sources import Sources
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import as_list, declared, narrowed
from gi_eval.options.reading import Loading
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.seeds import derive

_MODEL_ENDINGS = (".att", ".dot", ".gv", ".json", ".cfg", ".pcfg")
_NOT_FOR_PAIRS = ("target", "by", "max_length", "with_word", "with_tag")
_NOT_WORDS = (("tokens", "tags"), ("tokenise", "characters"))


def are_pairs(test: object, options: LanguageOptions) -> bool:
    """Whether `test` holds minimal pairs. Zorro's files look like any text, so they need --from."""
    if options["from_format"] in PAIR_FORMATS:
        return True
    first = test[0] if isinstance(test, list | tuple) and test else test
    return not options["from_format"] and _holds_blimp(first, options)


def _holds_blimp(source: object, options: LanguageOptions) -> bool:
    if not can_be_read_twice(source):
        return False
    try:
        return any(map(is_blimp, Sources(options["encoding"]).read(str(source))))
    except InputError:
        # It is a name, or else its loading will say what is wrong.
        return False


def open_pairs(test: object, others: object, options: LanguageOptions) -> tuple[Evaluation, object]:
    """The evaluation, and the models among `others`, which may hold more files of pairs too."""
    for name, value in options.items():
        if (value and name in _NOT_FOR_PAIRS) or (name, value) in _NOT_WORDS:
            flag = declared(LanguageOptions)[name].flag
            raise InputError(f"{flag} does not apply to minimal pairs, which are all read as words")
    listed = as_list(others)
    more = [each for each in listed if _is_file_of_pairs(each, options)]
    models = others if isinstance(others, dict) else [each for each in listed if each not in more]
    files = as_list(test) + more
    if not all(isinstance(file, str | os.PathLike) for file in files):
        raise InputError("minimal pairs are read from files; give their paths")
    sources, seed = Sources(options["encoding"]), options["seed"]
    documents = [d for file in files for d in sources.read(os.fspath(file))]
    name = documents[0].name if len(documents) == 1 else f"{len(documents)} files of pairs"
    training = TrainingSources()
    protocol = make_protocol(punctuation=options["punctuation"], keep_case=options["keep_case"])
    if options["train"] is not None:
        from_format = None if options["from_format"] in PAIR_FORMATS else options["from_format"]
        reading = narrowed(Loading, options, seed=derive(seed, "train"), from_format=from_format)
        train = open_corpus(options["train"], reading)
        training, protocol = TrainingSources.of(train, seed), train.protocol
    known = training.corpus.tokens("words").vocabulary if training.corpus else ()
    pairs = read_pairs(documents, options["from_format"], bool(options["tokenise"]), known)
    sample = Split.whole(Corpus.clean(name, pairs, for_plain_text(protocol), Selection()))
    notes = list(sources.notes)
    if training.corpus and (seen := int(sample.also_in(training.corpus)[::2].sum())):
        notes.append(Note(f"The training text has the good sentence of {plural(seen, 'pair')}."))
    evaluation = Evaluation(
        sample,
        seed,
        seed_list(seed, options["seeds"]),
        training=training,
        metric_names=("pair-accuracy",),
        strings=StringTest(Questions(), of_pairs=True, notes=notes),
    )
    return evaluation, models


def _is_file_of_pairs(given: object, options: LanguageOptions) -> bool:
    if not isinstance(given, str | os.PathLike):
        return False
    return Path(given).suffix.lower() not in _MODEL_ENDINGS or _holds_blimp(given, options)
