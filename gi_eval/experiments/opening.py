"""From a command's arguments to its evaluation and its systems, for trees, text and strings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.languages import is_named
from gi_eval.data.splits import Split
from gi_eval.errors import InputError, require_count
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.strings.opening import metrics_of, open_string_systems, open_string_test
from gi_eval.experiments.strings.samples import open_test
from gi_eval.experiments.systems import System, gather
from gi_eval.experiments.training import TrainingSources
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading.load import Source, open_corpus
from gi_eval.metrics.registry import METRICS
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import as_list, narrowed
from gi_eval.options.fitting import InduceOptions
from gi_eval.options.reading import Loading
from gi_eval.options.scoring import Evaluating, ScoreOptions
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import log
from gi_eval.runtime.seeds import derive


def open_evaluation(
    source: Corpus | Source,
    given: Mapping[str, Any],
    needs_trees: bool = True,
    as_strings: bool | None = False,
) -> Evaluation:
    """Load the corpora of a command. Without `needs_trees`, any metric may meet plain text.

    With `as_strings` None, strings are scored where they have labels or a metric is of strings.
    """
    options = narrowed(ScoreOptions, given)
    names = tuple(dict.fromkeys(options["metric"]))
    if not names:
        raise InputError(f"--metric needs at least one of {', '.join(METRICS)}")
    asked = [METRICS[name] for name in names] if "metric" in options else []
    suit_strings = all(metric.needs_answers or metric.needs_log_prob for metric in asked)
    if as_strings is None and not suit_strings:
        as_strings = False
    elif as_strings is None and (is_named(source) or any(m.needs_answers for m in asked)):
        as_strings = True
    if not suit_strings and (as_strings or any(metric.needs_answers for metric in asked)):
        raise InputError(f"--metric {','.join(names)} mixes scores of strings with others")
    if as_strings:
        # No model may have been trained on the draw that it is tested on.
        own = narrowed(LanguageOptions, given, seed=derive(options["seed"], "test"))
        require_count("--seed", options["seed"], 0, limits.SEED)
        corpus = open_test(source, own)
    else:
        corpus = open_corpus(source, options)
        has_labels = Split.whole(corpus).labels is not None
        as_strings = as_strings is None and (
            has_labels or bool(asked and corpus.source.holds_strings)
        )
    if needs_trees and not as_strings and any(METRICS[name].needs_trees for name in names):
        corpus.require_trees(
            "this score",
            "--metric compression, `gi-eval run`, `overfit` and `induce` work on plain text",
        )
    evaluation = Evaluation(
        Split.whole(corpus),
        options["seed"],
        seed_list(options["seed"], options["seeds"]),
        options["folds"],
        TrainingSources.open(source, corpus, narrowed(InduceOptions, given), as_strings),
        options["supervised_fraction"],
        names,
        may_lead_with_heads=not (
            asked or options["published"] or options["by"] in ("label", "width")
        ),
    )
    if not as_strings:
        return evaluation
    for name in ("average", "supervised_fraction"):
        if options.get(name):
            raise InputError(f"--{name.replace('_', '-')} is for learners of trees, not of strings")
    test = open_string_test(source, evaluation, narrowed(LanguageOptions, given))
    names = names if asked else metrics_of(test, evaluation.sample)
    return replace(
        evaluation, strings=replace(test, has_usual_metrics=not asked), metric_names=names
    )


def asks_for_strings(inducers: object, given: Mapping[str, Any]) -> bool | None:
    """True if only strings can measure these inducers; None leaves it to the corpus.

    So it is with one that has neither trees nor probabilities, and with `refit` of one that has
    no trees to take the signs.
    """
    traits = [InducerConfig.of(each).traits for each in as_list(inducers)]
    is_refit = as_list(given.get("kind")) == ["refit"]
    only_strings = any(
        not each.has_parse and (is_refit or not each.has_log_prob) for each in traits
    )
    return True if only_strings and "metric" not in given else None


def open_systems(
    evaluation: Evaluation, inducers: object, predictions: object, given: Mapping[str, Any]
) -> list[System]:
    if evaluation.strings:
        systems = open_string_systems(evaluation, inducers, predictions, given)
    else:
        systems = gather(evaluation.corpus, inducers, predictions, narrowed(Evaluating, given))
    if not systems:
        example = "ngram" if evaluation.strings else "right"
        raise InputError(f"there is nothing to measure; name an inducer, as in -i {example}")
    if all(metric.needs_parses for metric in evaluation.metrics):
        for system in systems:
            if not system.gives_trees:
                raise InputError(
                    f"{system.label} learns strings and has no method parse(sentences), so it "
                    "gives no trees; use `gi-eval language`, or with log_prob --metric compression"
                )
    takes_dev = any(system.traits and "dev" in system.traits.fit_takes for system in systems)
    if evaluation.training.dev and not takes_dev:
        log.warning("--dev is not used: none of these inducers asks for held-out sentences")
    return systems


def open_experiment(
    source: Corpus | Source,
    inducers: object,
    predictions: object,
    given: Loading,
    needs_trees: bool = True,
    as_strings: bool | None = False,
) -> tuple[Evaluation, list[System]]:
    """With `as_strings` None, the inducers and then the corpus say whether strings are scored."""
    if as_strings is None:
        inducers = [InducerConfig.of(each) for each in as_list(inducers)]
        as_strings = asks_for_strings(inducers, given)
    evaluation = open_evaluation(source, given, needs_trees, as_strings)
    return evaluation, open_systems(evaluation, inducers, predictions, given)


def with_seeds(systems: list[System], given: Mapping[str, Any], count: int) -> list[System]:
    """Unless --seeds is given, each built-in inducer that uses its seed gets `count` of them."""
    seeds = () if "seeds" in given else seed_list(given["seed"], count)
    return [
        replace(each, seeds=seeds)
        if each.uses_seed and each.config and each.config.is_built_in
        else each
        for each in systems
    ]


def seed_list(seed: int, seeds: int | Sequence[int] | None) -> tuple[int, ...]:
    seeds = 1 if seeds is None else seeds
    if not isinstance(seeds, Sequence | np.ndarray):
        require_count("--seeds", seeds, 1, limits.SEEDS)
        return tuple((seed + step) % (limits.SEED + 1) for step in range(seeds))
    require_count("the number of seeds", len(seeds), 1, limits.SEEDS)
    for each in seeds:
        require_count("a seed", each, 0, limits.SEED)
    return tuple(dict.fromkeys(map(int, seeds)))
