"""Which fits give a system's outputs. No learner is scored on trees that it saw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gi_eval.data.arrays import Bools
from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split
from gi_eval.data.table import Row
from gi_eval.engine.pricing import Price
from gi_eval.engine.training import Train
from gi_eval.errors import InputError, require_count, require_fraction
from gi_eval.experiments.outputs import AveragedOutput, PlannedOutput, output_of
from gi_eval.experiments.systems import System, gather, require_usable
from gi_eval.experiments.training import TrainingSources
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading.load import Source, load
from gi_eval.metrics.base import Metric
from gi_eval.metrics.registry import METRICS
from gi_eval.options.declaration import declared, narrowed
from gi_eval.options.fitting import InduceOptions
from gi_eval.options.reading import Loading
from gi_eval.options.scoring import Evaluating, ScoreOptions
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import log, plural


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A corpus and its settings for training and scoring.

    `seed` fixes the splits and the signs; `seeds` are the training seeds.
    """

    sample: Split
    seed: int = 0
    seeds: tuple[int, ...] = (0,)
    folds: int = 5
    training: TrainingSources = field(default_factory=TrainingSources)
    # The fraction of the sentences whose gold trees learners get.
    labelled: float | None = None
    metric_names: tuple[str, ...] = ("f1",)
    # False where random trees stand in for gold ones, as points for the signs.
    has_gold: bool = True
    _outputs: dict[System, list[PlannedOutput]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        require_count("--folds", self.folds, 2, limits.FITS)
        if self.labelled is not None:
            require_fraction("--supervised-fraction (or --labelled)", self.labelled)

    @property
    def corpus(self) -> Corpus:
        return self.sample.corpus

    @property
    def train(self) -> Split | None:
        return self.training.corpus

    @cached_property
    def metrics(self) -> list[Metric]:
        """The first leads: it gets the intervals, tests and curves."""
        return [METRICS[name]() for name in self.metric_names]

    @property
    def signature(self) -> str:
        labelled = f" | labelled:{self.labelled}" if self.labelled else ""
        return self.corpus.signature(self.seed) + self.training.signature + labelled

    @property
    def is_of_heads(self) -> bool:
        return self.metric_names[0] == "attachment"

    @property
    def drops_gaps(self) -> bool:
        """Whether its scores are of contiguous brackets alone."""
        return "discontinuous" not in self.metric_names and not self.is_of_heads

    @property
    def notes(self) -> list[str]:
        if not (self.drops_gaps and (count := self.corpus.discontinuous)):
            return self.notes_on_text
        dropped = plural(count, "discontinuous node")
        return [
            f"Dropped {dropped} of gold; `score --metric discontinuous` counts them.",
            *self.notes_on_text,
        ]

    @property
    def notes_on_text(self) -> list[str]:
        notes = self.corpus.notes_on_use(keeps_gaps=True) + self.training.notes
        if shared := self.also_in_training:
            count = f"{shared:,} of the {len(self.sample):,} scored sentences"
            notes.append(f"Not held out: the training corpus also has {count}.")
        return notes

    @cached_property
    def also_in_training(self) -> int:
        """How many of the sentences the training corpus has too, word for word."""
        return int(self.sample.also_in(self.train).sum()) if self.train else 0

    @cached_property
    def scored(self) -> Split:
        if self._labelled is None or self.train:
            return self.sample
        return self.sample.within(np.flatnonzero(~self._labelled), "the unlabelled part")

    def provenance(self, system: System) -> Row:
        """What gold the system saw, and how the scored sentences were kept from it."""
        if system.averaged:
            members = [self.provenance(member) for member in system.averaged]
            saw = {key: {member[key] for member in members} for key in ("gold_tags", "gold_trees")}
            # What a file saw is not known, and so neither is what an average of files saw.
            known = {k: True in v or (None if None in v else False) for k, v in saw.items()}
            return known | {"scored_on": "its members' trees"} | system.marks
        if not (config := system.config) or config.is_frozen:
            scored_on = "as given" if config else "file"
            return {"gold_tags": None, "gold_trees": None, "scored_on": scored_on} | system.marks
        traits, saved = config.traits, config.saved
        has_tags = (self.train or self.sample).corpus.source.has_tags
        partly = traits.takes_brackets and self.labelled is not None
        if saved or (traits.learns and self.train):
            seen = system.seen_in_training if saved else self.also_in_training
            scored_on = (
                "training sentences"
                if 2 * seen > len(self.corpus if saved else self.sample)
                else "held out"
            )
        elif not traits.learns:
            scored_on = "no fit"
        elif partly:
            scored_on = "unlabelled part"
        elif traits.supervision == "required":
            scored_on = f"{min(self.folds, len(self.sample))} folds"
        else:
            scored_on = "fitted text"
        tags = traits.tokens == "tags" or (traits.takes_tags and has_tags)
        trees = partly or traits.supervision in ("required", "oracle")
        return {
            "gold_tags": tags or bool(saved and saved.gold_tags),
            "gold_trees": trees or bool(saved and saved.gold_trees),
            "scored_on": scored_on,
        } | system.marks

    def outputs(self, system: System) -> list[PlannedOutput]:
        """One output over `scored` for each seed or file."""
        if system.averaged and system not in self._outputs:
            voters = [self.outputs(member) for member in system.averaged]
            self._outputs[system] = [AveragedOutput(self.scored, voters=voters, seed=self.seed)]
        if system not in self._outputs:
            seeds = self.seeds[:1] if system.config and system.config.saved else self.seeds
            fitted = [self._priced(system.config, seed) for seed in seeds if system.config]
            self._outputs[system] = fitted or self._of_files(system)
        return self._outputs[system]

    def fit(
        self,
        config: InducerConfig,
        seed: int,
        training: Split,
        parsed: Split,
        labelled: Bools | None = None,
        with_log_probs: bool = False,
    ) -> PlannedOutput:
        fits = [(self._train(config, seed, training, parsed, labelled), parsed)]
        return PlannedOutput.of_fits(parsed, fits, with_log_probs or self._wants_log_prob(config))

    def cross_validated(self, config: InducerConfig, seed: int) -> PlannedOutput:
        folds = self._folds(config)
        fits = [(self._train(config, seed, training, held), held) for training, held in folds]
        return PlannedOutput.of_fits(self.sample, fits, self._wants_log_prob(config))

    def _folds(self, config: InducerConfig) -> Iterator[tuple[Split, Split]]:
        """For each fold, the other sentences and its own."""
        sample = self.sample
        if len(sample) < 2:
            raise InputError(
                f"{config.label} is scored on held-out sentences, which takes at least 2; "
                "give more sentences, or --train CORPUS"
            )
        order = sample.shuffled(self.seed, "folds")
        for fold in range(min(self.folds, len(sample))):
            held = sample.within(order[fold :: self.folds], f"fold {fold + 1}")
            others = np.setdiff1d(order, order[fold :: self.folds])
            yield sample.within(others, f"all but fold {fold + 1}"), held

    def _priced(self, config: InducerConfig, seed: int) -> PlannedOutput:
        """A seed's output, with the bits of its sentences if a metric asks for those."""
        output = self._of_seed(config, seed)
        if not (config.traits.prices_text and any(each.needs_text_bits for each in self.metrics)):
            return output
        if self.train or (config.saved and config.saved.has_shared_code):
            parts = [(self.train or self.scored, self.scored)]
        elif self.labelled is None:
            parts = list(self._folds(config))
        else:
            raise InputError("--metric compression with a supervised fraction needs --train")
        for training, held in parts:
            train = (
                output.parses[0].train if self.train else self._train(config, seed, training, held)
            )
            output.prices.append(
                Price(train, held, train.split if config.traits.learns else training)
            )
        return output

    def _train(
        self,
        config: InducerConfig,
        seed: int,
        training: Split,
        parsed: Split,
        labelled: Bools | None = None,
    ) -> Train:
        if not config.traits.learns:
            return Train(config, seed, parsed)
        training, labelled = self.training.within_length(training, labelled)
        require_usable(config, training.corpus)
        return Train(config, seed, training, labelled, self.training.dev)

    def _of_seed(self, config: InducerConfig, seed: int) -> PlannedOutput:
        needs_trees = config.traits.supervision == "required"
        training, labelled = self.train or self.sample, self._labelled
        if self.train and config.traits.learns and (needs_trees or labelled is not None):
            require_usable(config, self.train.corpus)
            self.train.corpus.require_trees(config.label, "train it on a treebank")
        if needs_trees and labelled is not None:
            training = training.within(np.flatnonzero(labelled), "labelled part")
            labelled = np.ones(len(training), bool)
        elif needs_trees and not self.train:
            return self.cross_validated(config, seed)
        return self.fit(config, seed, training, self.scored, labelled)

    def _of_files(self, system: System) -> list[PlannedOutput]:
        scored = self.scored
        return [PlannedOutput(scored, known=output_of(file, scored)) for file in system.predictions]

    def _wants_log_prob(self, config: InducerConfig) -> bool:
        return config.traits.has_log_prob and any(each.needs_log_prob for each in self.metrics)

    @cached_property
    def _labelled(self) -> Bools | None:
        if self.labelled is None:
            return None
        training = self.train or self.sample
        count = round(self.labelled * len(training))
        if not 0 < count < len(training):
            raise InputError(
                f"a supervised fraction of {self.labelled} of {len(training)} sentences leaves one "
                "side empty; choose a fraction nearer 0.5"
            )
        return training.shuffled(self.seed, "labelled") < count


def open_corpus(source: Corpus | Source, given: Loading) -> Corpus:
    options = narrowed(Loading, given)
    if not isinstance(source, Corpus):
        return load(source, options)
    require_count("--seed", options["seed"], 0, limits.SEED)
    late = [
        name
        for name, value in options.items()
        if name != "seed" and value not in ([], declared(Loading)[name].default)
    ]
    if "protocol" in options and str(options["protocol"]) != source.protocol.name:
        late = list(dict.fromkeys([*late, "protocol"]))
    if late:
        raise InputError(f"this corpus is already loaded; give {', '.join(late)} to load_corpus")
    return source


def open_evaluation(
    source: Corpus | Source, given: Loading, needs_trees: bool = True
) -> Evaluation:
    """Load the corpora of a command. Without `needs_trees`, any metric may meet plain text."""
    options = narrowed(ScoreOptions, given)
    metrics = tuple(dict.fromkeys(options["metric"]))
    if not metrics:
        raise InputError(f"--metric needs at least one of {', '.join(METRICS)}")
    wanting = [name for name in metrics if METRICS[name].needs_trees]
    corpus = open_corpus(source, given)
    if needs_trees and wanting:
        corpus.require_trees(
            "this score",
            "--metric compression, `gi-eval run`, `overfit` and `induce` work on plain text",
        )
    return Evaluation(
        Split.whole(corpus),
        options["seed"],
        _seed_list(options["seed"], options["seeds"]),
        options["folds"],
        TrainingSources.open(source, corpus, narrowed(InduceOptions, given)),
        options["supervised_fraction"],
        metrics,
    )


def open_systems(
    evaluation: Evaluation, inducers: object, predictions: object, given: Loading
) -> list[System]:
    if not (
        systems := gather(evaluation.corpus, inducers, predictions, narrowed(Evaluating, given))
    ):
        raise InputError("there is nothing to measure; name an inducer, as in -i right")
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
) -> tuple[Evaluation, list[System]]:
    evaluation = open_evaluation(source, given, needs_trees)
    return evaluation, open_systems(evaluation, inducers, predictions, given)


def _seed_list(seed: int, seeds: int | Sequence[int]) -> tuple[int, ...]:
    if not isinstance(seeds, Sequence | np.ndarray):
        require_count("--seeds", seeds, 1, limits.SEEDS)
        return tuple((seed + step) % (limits.SEED + 1) for step in range(seeds))
    require_count("the number of seeds", len(seeds), 1, limits.SEEDS)
    for each in seeds:
        require_count("a seed", each, 0, limits.SEED)
    return tuple(dict.fromkeys(map(int, seeds)))
