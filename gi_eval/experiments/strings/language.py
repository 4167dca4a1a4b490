"""The command `language`: the table of scores, where the corpus is read as strings."""

from dataclasses import dataclass, replace

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.splits import Split
from gi_eval.data.table import Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results
from gi_eval.errors import InputError, require_count
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import open_evaluation, open_systems
from gi_eval.experiments.scoring.tables import OfSystems, Scores
from gi_eval.experiments.strings.pairs import are_pairs, open_pairs
from gi_eval.experiments.strings.samples import as_trained
from gi_eval.experiments.training import TrainingSources
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading.load import Source
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import as_list
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import derive


def language(
    test: Corpus | Source, models: object, inducers: object, options: LanguageOptions
) -> Table:
    return execute(plan_language(test, models, inducers, options), options)


def plan_language(
    source: Corpus | Source, models: object, inducers: object, options: LanguageOptions
) -> "Scores | LogProbs":
    configs = [InducerConfig.of(each) for each in as_list(inducers)]
    sizes = sorted(set(as_list(options["sizes"])))
    if not configs and (options["train"] is not None or sizes):
        raise InputError("--train and --sizes are for learners; name one, as in -i spectral")
    if are_pairs(source, options):
        evaluation, models = open_pairs(source, models, options)
    else:
        evaluation = open_evaluation(source, options, as_strings=True)
        # Cleaning would change what other models read, and undo what the user asked for.
        is_asked = any(options.get(name) is not None for name in ("target", "train", "keep_case"))
        may_clean = not (is_asked or as_list(models) or isinstance(source, Corpus))
        evaluation = _as_trained(evaluation, configs, may_clean)
    test, has_training = evaluation.strings, options["train"] is not None
    assert test is not None
    if not any(test.needs_training(config, has_training) for config in configs):
        evaluation = replace(evaluation, training=TrainingSources())
    elif sizes and not evaluation.train:
        raise InputError("--sizes takes subsets of --train; without one, use `gi-eval curve`")
    evaluation = replace(evaluation, seeds=_repeated(evaluation.seeds, options["repeats"]))
    systems = []
    for system in open_systems(evaluation, configs, models, options):
        is_trained = system.config and test.needs_training(system.config, bool(evaluation.train))
        systems += [replace(system, size=n) for n in sizes] if is_trained and sizes else [system]
    if options["per_sentence"]:
        return LogProbs(evaluation, systems)
    return Scores(evaluation, systems, options["by"], name="language")


def _as_trained(
    evaluation: Evaluation, configs: list[InducerConfig], may_clean: bool
) -> Evaluation:
    corpus, notes = as_trained(evaluation.corpus, configs, may_clean)
    assert evaluation.strings is not None
    test = replace(evaluation.strings, notes=[*notes, *evaluation.strings.notes])
    return replace(evaluation, sample=Split.whole(corpus), strings=test)


def _repeated(seeds: tuple[int, ...], repeats: int) -> tuple[int, ...]:
    """A further seed for each repeat: fits that shared one would not be independent."""
    require_count("--seeds times --repeats", len(seeds) * repeats, 1, limits.SEEDS)
    further = (derive(seed, "repeat", repeat) for repeat in range(1, repeats) for seed in seeds)
    return (*seeds, *further)


@dataclass(frozen=True)
class LogProbs(OfSystems):
    """A row for each system, seed and test string, with its ln P."""

    def finish(self, results: Results) -> Table:
        evaluation, test, rows = self.evaluation, self.evaluation.strings, []
        assert test is not None
        strings = list(evaluation.sample.tokens(test.tokens))
        for name, output in self.named_outputs(results):
            logs, label = output.answers.get("logs"), name["inducer"]
            if logs is None or not output.answers.get("is_distribution", True):
                raise InputError(f"--per-sentence gives probabilities, and {label} has none")
            for row, (tokens, value) in enumerate(zip(strings, logs.tolist(), strict=True)):
                own = {"sentence": row + 1, "log_prob": value if value > -np.inf else None}
                pair = self._of_pair(row) if test.of_pairs else {}
                rows.append(name | pair | own | {"tokens": tokens})
        note = Note.on_column("ln P is empty where the probability is 0.")
        return self.table("log_probs", rows, [note])

    def _of_pair(self, row: int) -> Row:
        source = self.evaluation.corpus.source
        return {"file": source.files[source.file[row]], "label": "bad" if row % 2 else "good"}
