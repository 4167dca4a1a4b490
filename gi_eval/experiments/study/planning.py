"""Checking a study in full, and turning it into one experiment."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.protocol import PROTOCOLS
from gi_eval.data.table import Table
from gi_eval.engine.tasks import Experiment, Results, Task
from gi_eval.errors import InputError, errors_in, require_choice
from gi_eval.experiments.capacity.curves import Curve, usual_sizes_of_text
from gi_eval.experiments.capacity.overfitting import Overfitting
from gi_eval.experiments.capacity.settings import Settings
from gi_eval.experiments.capacity.tables import REFITTED_ON_SAMPLE, RademacherScores, accuracy_alone
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import asks_for_strings, open_evaluation, open_systems, with_seeds
from gi_eval.experiments.scoring.categories import Categories
from gi_eval.experiments.scoring.examples import Examples, typical_sentences
from gi_eval.experiments.scoring.published import read_published
from gi_eval.experiments.scoring.score_notes import require_held_out, require_measurable
from gi_eval.experiments.scoring.tables import Agreement, Scores
from gi_eval.experiments.strings.bounds import Bounds, Growth, Sample, bound_options
from gi_eval.experiments.strings.language import plan_language
from gi_eval.experiments.study import text
from gi_eval.experiments.study.request import Request
from gi_eval.experiments.study.schema import StudyFile
from gi_eval.experiments.systems import System, numbered
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.spec import Spec
from gi_eval.metrics.registry import METRICS
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.capacity import Signing
from gi_eval.options.declaration import as_list, declared, narrowed
from gi_eval.options.fitting import Arranging
from gi_eval.options.scoring import ScoreOptions
from gi_eval.options.study import Study
from gi_eval.rademacher.registry import KINDS
from gi_eval.runtime.registry import has_extra

SUITES = {
    "default": (
        *("left", "right", "balanced", "random", "oracle", "punct", "abl", "ccm", "chunker"),
        *("wfa", "pcfg:horizontal=0", "pcfg:horizontal=1", "lookup"),
    ),
    "unsupervised": (
        *("left", "right", "oracle", "punct", "abl", "emile", "ccm"),
        *("chunker", "inside-outside", "neural-pcfg", "ensemble"),
    ),
}

# The report lists so many items of each category, counted on at most so many sentences.
_CATEGORIES = 5, 5_000
_SEEDS_TO_SCORE = 3


def _suite_inducers(suite: str, evaluation: Evaluation) -> tuple[list[str], list[str]]:
    """A suite, fitted to the corpus, and notes on what that changed."""
    if evaluation.strings:
        spectral = [f"spectral:states={states}" for states in (2, 8, 32)]
        return [*(["rpni"] if has_extra("aalpy") else []), *spectral, "ngram"], []
    corpora = [split.corpus for split in (evaluation.sample, evaluation.train) if split]
    corpora += filter(None, [evaluation.training.relimited])
    longest = max(int(corpus.lengths.max()) for corpus in corpora)
    train, sample = evaluation.train, evaluation.sample
    has_others = not train.also_in(sample).all() if train else len(sample) > 1
    can_supervise = corpora[-1].source.has_trees and has_others
    specs, notes = [], []
    has_trees = corpora[0].source.has_trees
    for spec in text.SUITE if suite == "default" and not has_trees else SUITES[suite]:
        traits, parsed = InducerConfig.of(spec).traits, Spec.parse(spec)
        if longest > (traits.max_length or longest):
            notes.append(
                f"Left out {spec}: it takes up to {traits.max_length} words (--max-length)."
            )
        elif traits.supervision == "oracle" and not has_trees:
            notes.append(f"Left out {spec}: it needs gold trees.")
        elif traits.supervision == "required" and not can_supervise:
            notes.append(f"Left out {spec}: it needs training trees apart from the scored ones.")
        elif traits.tokens == "tags" and not all(corpus.source.has_tags for corpus in corpora):
            specs.append(str(Spec(parsed.name, parsed.options | {"tokens": "words"})))
        else:
            specs.append(spec)
    return specs, notes


def _checkpoints_apart(system: System) -> list[System]:
    """Checkpoints are no seeds, so each is a system of its own."""
    try:
        system.require_seeds()
    except InputError:
        files = system.predictions
        return [replace(system, label=str(each.file), predictions=(each,)) for each in files]
    return [system]


class CorpusSection:
    """The tables of one corpus under one protocol."""

    def __init__(
        self, study: StudyFile, evaluation: Evaluation, systems: list[System], notes: list[str]
    ) -> None:
        self.evaluation, self.systems, self.notes = evaluation, systems, notes
        options, corpus = study.options, evaluation.corpus
        is_usual = set(options["kind"]) - {"fixed"} == {*declared(Study)["kind"].default}
        settings = _settings_of(options).suited_to(evaluation, is_usual).without_memorised()
        has_gold, is_text = evaluation.has_gold, not (evaluation.has_gold or evaluation.strings)
        with_trees = [system for system in systems if system.gives_trees and not evaluation.strings]
        inducers, repeats = [system for system in systems if system.config], options["repeats"]

        def sizes(sentences: int) -> list[int]:
            return [min(size, sentences) for size in as_list(options["sizes"])]

        self.display = narrowed(Arranging, options)
        self.experiments: dict[str, Experiment[Table]] = {}
        # Only the scores take more seeds: the other tables cost many fits for each.
        systems = with_seeds(systems, options, _SEEDS_TO_SCORE)
        if is_text:
            self.experiments["scores"] = text.TextScores(evaluation, systems)
        elif has_gold or evaluation.sample.labels is not None or options["scores_only"]:
            self.experiments["scores"] = Scores(evaluation, systems)
        if options["by"]:
            self.experiments["subsets"] = Scores(evaluation, systems, options["by"])
        if options["per_seed"]:
            self.experiments["seeds"] = Scores(evaluation, systems, per_seed=True)
        if not evaluation.strings:
            self.experiments["agreement"] = Agreement(evaluation, with_trees)
        if has_gold:
            typical = typical_sentences(evaluation)
            self.experiments["examples"] = Examples(evaluation, with_trees, typical, 1)
        elif is_text:
            self.experiments["examples"] = text.TextExamples(evaluation, with_trees)
        if learners := [each for each in with_trees if each.learns and each.supervision == "none"]:
            self.experiments["categories"] = Categories(evaluation, learners, *_CATEGORIES)
        if options["scores_only"]:
            return
        if evaluation.strings:
            inducers = [
                system for system in inducers if system.traits and system.traits.learns_strings
            ]
        if settings.has_halves and "scores" in self.experiments:
            whole = evaluation.train if evaluation.strings else None
            halved = settings.affordable(evaluation, whole or evaluation.sample)
            own = inducers if evaluation.strings else systems
            self.experiments["overfit"] = Overfitting(evaluation, own, settings.halvings, halved)
        if "none" not in settings.kinds:
            signed = inducers if evaluation.strings else with_trees
            self.experiments["rademacher"] = RademacherScores(evaluation, signed, settings)
        curve_sizes = sizes(len(evaluation.train or corpus))
        self.experiments["curve"] = Curve(evaluation, inducers, settings, curve_sizes, repeats)
        if has_gold and (classes := study.classes) is not None:
            sample = Sample.of(corpus, classes["sample"], classes["tokens"])
            bounds = Bounds(sample, bound_options(classes), evaluation.seed, evaluation.signature)
            growth = Growth(bounds, sizes(len(corpus)) or usual_sizes_of_text(len(corpus)), repeats)
            self.experiments |= {"bounds": bounds, "growth": growth}

    def tasks(self) -> Iterable[Task[Any]]:
        return (task for each in self.experiments.values() for task in each.tasks())

    def finish(self, results: Results) -> list[Table]:
        corpus = self.evaluation.corpus
        where = {"corpus": corpus.name, "protocol": str(corpus.protocol)}
        tables = {name: each.finish(results) for name, each in self.experiments.items()}
        name, first = next(iter(tables.items()))
        notes = [*first.notes, *map(Note, self.notes)]
        if any(REFITTED_ON_SAMPLE in each.notes for key, each in tables.items() if key != "curve"):
            # The headline puts F1 beside the Rademacher scores, so it needs this warning too.
            notes.append(REFITTED_ON_SAMPLE)
        tables[name] = replace(first, notes=notes, about=first.about | {"display": self.display})
        return [
            replace(table, name=name, rows=[where | row for row in table.rows])
            for name, table in tables.items()
        ]


class PlannedStudy:
    def __init__(self, request: Request) -> None:
        self.request, study = request, request.study
        self._check()
        with self._key("inducers"):
            configs = [InducerConfig.of(request.objects.get(s, s)) for s in study.specs()]
        self.sections: list[CorpusSection] = []
        # For each corpus, and for each section: what the file that repeats the run needs.
        self.corpora: list[Corpus] = []
        self.inducers: list[list[str]] = []
        for index, (source, own) in enumerate(study.corpora):
            with self._key(f"corpora[{index}]"):
                for protocol in dict.fromkeys(study.options["protocol"]):
                    corpus = self._add_section(source, own, protocol, configs)
            self.corpora.append(corpus)
        with self._key("published"):
            path, evaluations = study.options["published"], [s.evaluation for s in self.sections]
            self._published = read_published(path, evaluations) if path else []
        self.languages: list[Scores] = []
        for index, keys in enumerate(study.languages):
            with self._key(f"languages[{index}]"):
                given = narrowed(LanguageOptions, keys, seed=study.options["seed"])
                planned = plan_language(
                    keys["test"], keys.get("models"), keys.get("inducers"), given
                )
                assert isinstance(planned, Scores)
                if planned.evaluation.signature in (e.evaluation.signature for e in self.languages):
                    raise InputError(
                        "an earlier table has this test, train and target; join the two"
                    )
                self.languages.append(planned)
        largest = max(
            (len(s.evaluation.train or s.evaluation.sample) for s in self.sections), default=0
        )
        with self._key("sizes"):
            if (size := max(as_list(study.options["sizes"]), default=0)) > largest:
                raise InputError(f"--sizes {size} is more than the {largest:,} sentences")

    def tasks(self) -> Iterable[Task[Any]]:
        return (task for part in self._parts for task in part.tasks())

    def finish(self, results: Results) -> list[Table]:
        options = self.request.study.options
        tables = [table for section in self.sections for table in section.finish(results)]
        scores = [place for place, table in enumerate(tables) if table.name == "scores"]
        for place, published in zip(scores, self._published, strict=False):
            table = tables[place]
            where = {key: table.rows[0][key] for key in ("corpus", "protocol")}
            rows = table.rows + [where | row for row in published.rows]
            tables[place] = replace(table, rows=rows, notes=table.notes + published.notes)
        for language in self.languages:
            table, where = language.finish(results), {"corpus": language.evaluation.corpus.name}
            tables.append(replace(table, rows=[where | row for row in table.rows]))
        for table in tables:
            table.about.update({"note_level": options["notes"], "mean": options["mean"]})
        return tables

    @property
    def signature(self) -> str:
        return "; ".join(part.evaluation.signature for part in self._parts)

    @property
    def _parts(self) -> list[CorpusSection | Scores]:
        return [*self.sections, *self.languages]

    def _check(self) -> None:
        study = self.request.study
        checks: dict[str, Callable[[str], object]] = {
            "protocol": lambda each: require_choice("protocol", each, PROTOCOLS),
            "kind": KINDS.path,
            "metric": METRICS.path,
        }
        for name, check in checks.items():
            with self._key(f"{name}s"):
                chosen = study.options[name]  # type: ignore[literal-required]
                for each in chosen or [""]:
                    check(each)
        with self._key("runs, refit_runs, transductive_fraction, resamples or delta"):
            _settings_of(study.options)
        with self._key("bounds"):
            if study.classes is not None:
                bound_options(study.classes)

    def _add_section(
        self, source: str, own: dict[str, Any], protocol: str, configs: list[InducerConfig]
    ) -> Corpus:
        study, objects = self.request.study, self.request.objects
        given: dict[str, Any] = {**study.options, **own, "protocol": protocol}
        given |= {key: objects[given[key]] for key in ("train", "dev") if given.get(key) in objects}
        protocols = list(study.options["protocol"])
        if protocols == ["standard"]:
            # The default leaves a loaded corpus, and strings, as they are.
            del given["protocol"]
        if protocol != "evalb" and "evalb" in protocols:
            given.pop("prm", None)
        options = narrowed(ScoreOptions, given)
        if tuple(study.options["metric"]) == declared(Study)["metric"].default:
            # A stored experiment file spells the default out, which is accuracy on strings.
            options.pop("metric", None)
        as_strings = asks_for_strings(configs, {"kind": study.options["kind"], **options})
        evaluation = open_evaluation(objects.get(source, source), options, False, as_strings)
        evaluation = accuracy_alone(evaluation)
        if "metric" in study.options:
            evaluation = replace(evaluation, may_lead_with_heads=False)
        if not (evaluation.has_gold or evaluation.strings):
            evaluation = text.on_plain_text(evaluation)
        if evaluation.signature in (other.evaluation.signature for other in self.sections):
            raise InputError(f"{evaluation.corpus.name} is listed twice")
        suite = study.options["suite"] or ("default" if study.inducers is None else None)
        usual, notes = _suite_inducers(suite, evaluation) if suite else ([], [])
        if any(metric.needs_text_bits for metric in evaluation.metrics):
            usual.insert(0, text.BASELINE)
        usual = [spec for spec in usual if spec not in study.specs()]
        for config in configs:
            if not evaluation.strings:
                System(config.label, config).require_its_gold(evaluation.corpus)
        systems = open_systems(evaluation, [*usual, *configs], given.get("predictions"), options)
        systems = numbered([each for system in systems for each in _checkpoints_apart(system)])
        require_held_out(evaluation, systems)
        if len(study.corpora) == 1:
            require_measurable(evaluation, systems)
        self.sections.append(CorpusSection(study, evaluation, systems, notes))
        self.inducers.append(usual + study.specs())
        return evaluation.corpus

    def _key(self, name: str) -> AbstractContextManager[None]:
        """An error names the key of the experiment file that caused it."""
        file = self.request.file
        return errors_in(f"{file.name}: {name}") if file else nullcontext()


def _settings_of(study: Study) -> Settings:
    signing = narrowed(Signing, study, kind=study["kind"], by=None)
    return replace(Settings.of(signing), refit_runs=study["refit_runs"], is_study=True)
