"""Which fits give a system's outputs. No learner is scored on trees or labels that it saw."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gi_eval.data.arrays import Bools
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.splits import Split
from gi_eval.data.table import Row
from gi_eval.engine.tasks import CodeLength
from gi_eval.engine.training import Train
from gi_eval.errors import InputError, require_count, require_fraction
from gi_eval.experiments.outputs import AveragedOutput, PlannedOutput, output_of
from gi_eval.experiments.strings.answers import Fold, StringTest
from gi_eval.experiments.systems import System, require_usable
from gi_eval.experiments.training import TrainingSources
from gi_eval.inducers.config import InducerConfig
from gi_eval.metrics.base import Metric
from gi_eval.metrics.registry import METRICS
from gi_eval.metrics.subsets import Subset, subsets_by_length, subsets_of
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural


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
    # Where strings are scored, and not trees or text: what is asked about them.
    strings: StringTest | None = None
    # True where no metric was asked for, and nothing else needs F1 to lead.
    may_lead_with_heads: bool = False
    _outputs: dict[System, list[PlannedOutput]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        require_count("--folds", self.folds, 2, limits.FITS)
        if self.labelled is not None:
            require_fraction("--supervised-fraction", self.labelled)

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
        test = self.strings.signature if self.strings else ""
        return self.corpus.signature(self.seed) + self.training.signature + labelled + test

    @property
    def has_gold(self) -> bool:
        """Whether there are gold trees to score against."""
        return self.corpus.source.has_trees and not self.strings

    @property
    def is_of_heads(self) -> bool:
        return "directed" in self.metrics[0].columns

    def with_heads(self, have_heads: list[bool]) -> "Evaluation":
        """Attachment leads if gold and all the systems have heads; if some have, it follows F1."""
        if not (self.may_lead_with_heads and any(have_heads)) or self.corpus.heads is None:
            return self
        lead, *others = self.metric_names
        leading = ["attachment"] if all(have_heads) else [lead, "attachment"]
        return replace(self, metric_names=(*leading, *others))

    @property
    def drops_gaps(self) -> bool:
        """Whether its scores are of contiguous brackets alone."""
        return "discontinuous" not in self.metric_names and not (self.is_of_heads or self.strings)

    @property
    def notes(self) -> list[Note]:
        if not (self.drops_gaps and (count := self.corpus.discontinuous)):
            return self.notes_on_text
        dropped = plural(count, "discontinuous node")
        note = Note(f"Dropped {dropped} of gold; `score --metric discontinuous` counts them.")
        return [note, *self.notes_on_text]

    @property
    def notes_on_text(self) -> list[Note]:
        notes = self.corpus.notes_on_use(keeps_gaps=True) + self.training.notes
        if shared := self.also_in_training:
            items = "test strings" if self.strings else "scored sentences"
            text = f"The training sample also has {shared:,} of the {len(self.sample):,} {items}."
            # Independent draws may repeat a string, and that changes no figure.
            notes.append(Note.on_column(text) if self.training.draw else Note(text))
            if self._is_scored_in_training is not None:
                text = "left out for any learner that is given trees, being also scored."
                left_out = int(self._is_scored_in_training.sum())
                notes.append(Note.counting(left_out, "training sentence", text))
        return notes + (self.strings.notes if self.strings else [])

    @cached_property
    def also_in_training(self) -> int:
        """How many of the sentences the training corpus has too, word for word."""
        # Minimal pairs have their own count, of the good sentences.
        if not self.train or (self.strings and self.strings.of_pairs):
            return 0
        return int(self.sample.also_in(self.train).sum())

    @cached_property
    def _is_scored_in_training(self) -> Bools | None:
        """For each tree of the training corpus, whether its sentence is scored.

        A grammar's draws are independent, so one that repeats a sentence gives nothing away.
        """
        if not self.train or self.training.draw or self.strings:
            return None
        whole = Split.whole(self.train.corpus)
        return whole.also_in(self.sample) if whole.corpus.source.has_trees else None

    @cached_property
    def scored(self) -> Split:
        if self._labelled is None or self.train:
            return self.sample
        return self.sample.within(np.flatnonzero(~self._labelled), "the unlabelled part")

    def subsets(self, by: str | None, *others: Split) -> list[Subset]:
        """The parts that get a row each. Strings get one for the lengths of `others` too."""
        if self.strings and self.strings.of_pairs:
            source = self.corpus.source
            files = [(name, source.file == place) for place, name in enumerate(source.files)]
            files += [("all", np.ones(len(source), bool))] if len(files) > 1 else []
            return [Subset({"file": name}, sentences=chosen) for name, chosen in files]
        if self.strings and by not in (None, "length"):
            raise InputError(f"strings have no {by}; give --by length")
        if self.strings and by:
            return subsets_by_length(self.scored, *others)
        return subsets_of(self.scored, by)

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
        has_grammar = self.strings and self.strings.needs_training(config, bool(self.train))
        if saved or ((traits.learns or has_grammar) and self.train):
            # An independent draw may repeat a string, and is held out all the same.
            is_apart = self.training.draw or (
                (partly or traits.supervision == "required") and not self.strings
            )
            shared = 0 if is_apart else self.also_in_training
            seen = system.seen_in_training if saved else shared
            scored_on = "partly held out" if seen else "held out"
            if traits.transductive and not saved:
                scored_on = "fitted text"
            elif 2 * seen > len(self.corpus if saved else self.sample):
                scored_on = "training sentences"
        elif not (traits.learns or has_grammar):
            scored_on = "no fit"
        elif partly:
            scored_on = "unlabelled part"
        elif traits.supervision == "required" or self.strings:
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
            config, seeds = system.config, system.seeds or self.seeds
            seeds = seeds[:1] if config and config.saved else seeds
            fitted = [self._with_losses(config, seed, system.size) for seed in seeds if config]
            self._outputs[system] = fitted or self._of_files(system)
        return self._outputs[system]

    def plan_fits(
        self,
        config: InducerConfig,
        seed: int,
        folds: list[Fold],
        labelled: Bools | None = None,
    ) -> PlannedOutput:
        """The output of a fit for each fold. Several folds must make up the sample."""
        split = folds[0][1] if len(folds) == 1 else self.sample
        if self.strings:
            folds = [(self.training.within_length(own, None)[0], held) for own, held in folds]
            return self.strings.of_fits(config, seed, split, folds, self.training.dev)
        fits = [(self._train(config, seed, own, held, labelled), held) for own, held in folds]
        return PlannedOutput.of_fits(split, fits, self._wants_log_prob(config))

    def cross_validated(self, config: InducerConfig, seed: int) -> PlannedOutput:
        return self.plan_fits(config, seed, list(self._folds(config)))

    def _folds(self, config: InducerConfig) -> Iterator[Fold]:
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

    def _with_losses(self, config: InducerConfig, seed: int, size: int | None) -> PlannedOutput:
        """A seed's output. Any likelihood or bits come from fits that did not see the sentence."""
        train = self.training.of_seed(seed, size)
        output = self._of_seed(config, seed, train)
        is_fitted = config.traits.learns and not (train or self.strings or output.parses[1:])
        may_give = config.traits.has_log_prob or not config.is_built_in
        if is_fitted and may_give and any(each.needs_log_prob for each in self.metrics):
            if self.labelled is None:
                output.log_probs, output.held_out = [], self.cross_validated(config, seed)
            elif config.traits.supervision != "required":
                raise InputError("--metric likelihood with a supervised fraction needs --train")
        if not (config.traits.models_text and any(each.needs_text_bits for each in self.metrics)):
            return output
        if train or (config.saved and config.saved.has_shared_code):
            parts = [(train or self.scored, self.scored)]
        elif self.labelled is None:
            parts = list(self._folds(config))
        else:
            raise InputError("--metric compression with a supervised fraction needs --train")
        for training, held in parts:
            fit = output.parses[0].train if train else self._train(config, seed, training, held)
            seen = fit.split if config.traits.learns else training
            output.code_lengths.append(CodeLength(fit, held, seen))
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
        train = Train(config, seed, training, labelled, self.training.dev)
        if not (train.sees_trees and self.also_in_training) or self._is_scored_in_training is None:
            return train
        if not len(kept := np.flatnonzero(~self._is_scored_in_training[training.rows])):
            raise InputError(
                f"{config.label} learns from trees, and each of its sentences from --train is also "
                "scored; give other sentences, or leave out --train for cross-validation"
            )
        labelled = None if labelled is None else labelled[kept]
        return replace(train, split=training.within(kept, "unscored"), labelled=labelled)

    def _of_seed(self, config: InducerConfig, seed: int, train: Split | None) -> PlannedOutput:
        if self.strings and not self.strings.needs_training(config, train is not None):
            return self.strings.of_fits(config, seed, self.sample, [(self.sample,) * 2], None)
        needs_trees = config.traits.supervision == "required"
        training, labelled = train or self.sample, self._labelled
        if train and config.traits.learns and (needs_trees or labelled is not None):
            require_usable(config, train.corpus)
            train.corpus.require_trees(config.label, "train it on a treebank")
        if labelled is not None:
            training = self.train or self.sample
        if needs_trees and labelled is not None:
            training = training.within(np.flatnonzero(labelled), "labelled part")
            labelled = np.ones(len(training), bool)
        elif (needs_trees or self.strings) and not train:
            return self.cross_validated(config, seed)
        return self.plan_fits(config, seed, [(training, self.scored)], labelled)

    def _of_files(self, system: System) -> list[PlannedOutput]:
        scored = self.scored
        if self.strings and system.model:
            return [self.strings.of_model(system.model, scored, self.seed)]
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
