"""What a table of scores must say: what was tested, and what could not be measured."""

from collections import defaultdict
from collections.abc import Iterable

from gi_eval.data.notes import Level, Note
from gi_eval.data.spans import Spans
from gi_eval.errors import InputError
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.scoring.rows import Scored
from gi_eval.experiments.systems import System
from gi_eval.metrics.base import Metric, NotMeasurable
from gi_eval.metrics.compression import NO_WHOLE_TEXT
from gi_eval.metrics.likelihood import NO_LOG_PROB
from gi_eval.metrics.matching import crosses
from gi_eval.metrics.registry import score_name
from gi_eval.metrics.significance import LEVEL

# The share of a test set that a separate training set may repeat.
_REPEATED_BY_CHANCE = 0.05
_TEST_KEYS = ("mark", "beats", "p")
_STAND_IN = Note(
    "not positive: the number of values of 0 or less. Each is replaced by a thousandth of the "
    "string's probability under guessing: 0.001 / (k + 1)^(length + 1), for the test's k symbols."
)


def require_measurable(evaluation: Evaluation, systems: list[System]) -> None:
    """Refuse a metric that no work could give."""
    if evaluation.strings:
        return
    require_held_out(evaluation, systems)
    labels = ", ".join(system.label for system in systems)
    for name, metric in zip(evaluation.metric_names, evaluation.metrics, strict=True):
        try:
            metric.require_gold(evaluation.scored)
        except NotMeasurable as error:
            raise InputError(f"--metric {name}: {error}") from None
        if metric.needs_log_prob and not any(system.may_have_log_prob for system in systems):
            raise InputError(f"there is no score of --metric {name} for {labels}: {NO_LOG_PROB}")
        if metric.needs_text_bits and not any(s.traits and s.traits.models_text for s in systems):
            raise InputError(f"there is no score of --metric {name} for {labels}: {NO_WHOLE_TEXT}")


def require_held_out(evaluation: Evaluation, systems: list[System]) -> None:
    """Refuse a saved learner of trees whose score would pass for held out, and is not."""
    total = len(evaluation.corpus)
    for system in systems if evaluation.has_gold else ():
        saved, seen = system.config and system.config.saved, system.seen_in_training
        # Past a half, its row says that these are its training sentences.
        if saved and saved.gold_trees and _REPEATED_BY_CHANCE < seen / total <= 0.5:
            raise InputError(
                f"{system.label} was trained on the trees of {seen:,} of these {total:,} "
                f"sentences; score it on others, or fit {saved.inducer} here with --train, "
                "which leaves the scored sentences out"
            )


def require_a_figure(scored: list[Scored]) -> None:
    """Refuse a table that has none of the figures that were asked for.

    By label, the figure asked for is recall, which is there whatever the metric.
    """
    if scored and not any(each.statistics or each.subset.by == "label" for each in scored):
        raise InputError("; ".join(f"there is no {gap}" for gap in _gaps(scored)))


def nothing_to_compare(scored: list[Scored]) -> InputError:
    reasons = [f"there is no {gap}" for gap in _gaps(scored)]
    if sum(bool(each.leading) for each in scored) > 1:
        reasons.append(
            "a likelihood is comparable only over the same tokens and the same merging of rare "
            "words (min_count), and these differ"
        )
    return InputError(f"no two systems can be compared: {'; '.join(reasons)}")


def on_marks(lead: Metric, tested: list[Scored]) -> list[Note]:
    if not tested:
        return []
    if lead.higher_is_better is None:
        name = lead.columns[lead.key]
        return [
            Note.on_column(f"Neither end of {name} is better, so no row beats another.", "mark")
        ]
    first, *others = on_tests(lead, tested)
    said = "No row is significantly better than another"
    if any(each.row["beats"] for each in tested):
        said = "beats: the rows that are significantly worse"
    elif any(each.is_fitted_once for each in tested):
        said = "No row is marked as better than another"
    return [Note.on_column(f"{said} in {score_name(lead)}. {first}", *_TEST_KEYS), *others]


def on_tests(lead: Metric, tested: list[Scored], versus: str | None = None) -> list[Note]:
    items = "strings" if tested[0].evaluation.strings else "sentences"
    pairs = "all pairs" if versus is None else f"the pairs with {versus}"
    level = f"two-sided, with Holm's correction for {pairs}; a difference counts at p < {LEVEL}."
    if any(each.outputs[1:] for each in tested):
        notes = [f"Paired tests over {_what_varies(tested)}, {level}"]
    else:
        notes = [f"Paired randomisation tests over {items}, {level}"]
    if files := [each for each in tested if len(each.system.predictions) == 1]:
        notes.append(f"A test of one file is of that file, not of its learner: {_names(files)}.")
    if lead.needs_log_prob and len({each.reads for each in tested}) > 1:
        notes.append(
            "Only systems that read the same tokens, and merge the same rare words, are ranked "
            "and tested against each other."
        )
    said = [Note.on_column(note, *_TEST_KEYS) for note in notes]
    text = "one fit depends on its seed, so it gets no verdict; to test it, give --seeds 5."
    return said + [Note(text).about(each.system.label) for each in tested if each.is_fitted_once]


def _what_varies(scored: list[Scored]) -> str:
    evaluation = scored[0].evaluation
    is_drawn = evaluation.training.draw or any(each.system.size for each in scored)
    items = "test strings" if evaluation.strings else "sentences"
    return f"seeds, their training samples and {items}" if is_drawn else f"seeds and {items}"


def _on_metrics(evaluation: Evaluation, scored: list[Scored]) -> list[Note]:
    notes = []
    for name, metric in zip(evaluation.metric_names, evaluation.metrics, strict=True):
        level = Level.FIGURE if name == evaluation.metric_names[0] else Level.COLUMN
        notes += [Note(f"No {gap}.", level) for gap in _gaps(scored, name)]
        measured = [each for each in scored if metric in each.statistics]
        if metric.note and measured:
            notes.append(Note.on_column(metric.note, *metric.columns))
        by_caveat = defaultdict(list)
        for each in measured:
            for caveat in filter(None, map(metric.caveat, each.outputs)):
                by_caveat[caveat].append(each)
        notes += [Note(f"{caveat}: {_names(rows)}.") for caveat, rows in by_caveat.items()]
        cased = [each for each in measured if "case" in each.system.marks]
        if metric.needs_text_bits and cased and not evaluation.corpus.protocol.keep_case:
            text = f"All pay for lower-cased text, even {_names(cased)}; see --keep-case."
            notes.append(Note(text))
    return notes


def on_scores(evaluation: Evaluation, scored: list[Scored]) -> list[Note]:
    notes = []
    with_gaps = [each for each in scored if any(output.parses.gapped for output in each.outputs)]
    if with_gaps and evaluation.drops_gaps:
        notes.append(
            f"Dropped the discontinuous nodes of {_names(with_gaps)}; --metric discontinuous "
            "scores them."
        )
    of_outputs = [n.about(e.system.label) for e in scored for o in e.outputs for n in o.notes]
    return [*_on_metrics(evaluation, scored), *map(Note, notes), *of_outputs]


def on_rows(evaluation: Evaluation, scored: list[Scored]) -> list[Note]:
    rows, notes, low = [each.row for each in scored], [], f"{evaluation.metrics[0].key}_low"
    if any("seeds" in row and row.get(low) is not None for row in rows):
        text = f"The interval of a mean over seeds covers {_what_varies(scored)}."
        notes.append(Note.on_column(text, low))
    if any(row.get("fallbacks") and row["scored_on"] != "file" for row in rows):
        text = "no parse: the number of sentences that were scored on a fallback."
        notes.append(Note.on_column(text, "fallbacks"))
    if any(row.get("nonpositive") for row in rows):
        notes.append(_STAND_IN)
    if any(row.get("gold") == row.get("predicted") == 0 for row in rows):
        text = "Where there is no gold and no predicted bracket, F1 is 100 by convention."
        notes.append(Note(text))
    for each in {id(each.outputs[0]): each for each in scored}.values():
        if _crosses_itself(each.outputs[0].spans):
            text = "brackets cross each other, and all are scored, which flatters recall."
            notes.append(Note(text).about(each.system.label))
    if evaluation.corpus.protocol.labelled and any(row.get("matched") == 0 for row in rows):
        notes.append(Note("Labels must match here; for a system without labels, use --unlabelled."))
    return notes


def _crosses_itself(spans: Spans) -> bool:
    return bool(crosses(spans, spans).any())


def _gaps(scored: list[Scored], only: str | None = None) -> list[str]:
    """Each metric that is lacking, for whom, and why."""
    lacking = defaultdict(list)
    for each in scored:
        for name, why in each.lacking.items():
            if only in (None, name):
                lacking[name, why].append(each)
    gaps = []
    for (name, why), rows in lacking.items():
        where = " in some subsets" if rows[0].subset.by and _has_some(scored, rows, name) else ""
        gaps.append(f"score of --metric {name} for {_names(rows)}{where}: {why}")
    return gaps


def _has_some(scored: list[Scored], rows: list[Scored], name: str) -> bool:
    systems = {each.system for each in rows}
    return any(each.system in systems and name not in each.lacking for each in scored)


def _names(scored: Iterable[Scored]) -> str:
    return ", ".join(dict.fromkeys(each.system.label for each in scored))
