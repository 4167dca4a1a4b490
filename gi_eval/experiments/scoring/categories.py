"""`show --categories`: what each induced category holds, and the rules that make it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from gi_eval.data.notes import Note
from gi_eval.data.spans import NO_LABEL
from gi_eval.data.splits import Split
from gi_eval.data.table import Row, Table
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.engine.tasks import Job, Results, Task, UsesModel
from gi_eval.engine.training import Train
from gi_eval.errors import InducerError, InputError, require_count
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import tasks_of
from gi_eval.experiments.systems import System, notes_of
from gi_eval.inducers.base import BuiltIn, Rules
from gi_eval.inducers.model import Model
from gi_eval.inducers.registry import BUILT_IN
from gi_eval.metrics.base import Output

Counts = dict[str, Counter[str]]
_MOST_CATEGORIES = 64
_NOTE = (
    "Whole numbers are counts in the parsed text. Decimals are the probabilities of the model's "
    "own rules; where it has none, rules are read off its trees."
)


class OwnRules(UsesModel[Rules]):
    """The likeliest rules of a built-in model."""

    verb = "rules, for"

    def __init__(self, train: Train, split: Split, count: int) -> None:
        super().__init__(train, split)
        self.count = count

    def inputs(self) -> Iterable[str]:
        return self.train.key, str(self.count)

    def job(self) -> Job:
        return partial(_stored_rules, self.count)

    def decode(self, stored: Arrays) -> Rules:
        return dict(from_json(stored["rules"]))


def _stored_rules(count: int, model: Model) -> Arrays:
    return {"rules": as_json(model.inducer.likeliest_rules(count))}


class Categories:
    """A row for each category of each system's first seed, with `count` items of each kind.

    With `sentences`, only so many are counted, and having no categories is no error.
    """

    def __init__(
        self,
        evaluation: Evaluation,
        systems: list[System],
        count: int,
        sentences: int | None = None,
    ) -> None:
        require_count("--categories", count, 1)
        self.evaluation, self.count, self.sentences = evaluation, count, sentences
        self.planned = {system: evaluation.outputs(system)[0] for system in systems}
        self.rules: dict[System, OwnRules] = {}
        for system, planned in self.planned.items():
            config = system.config
            kind = BUILT_IN[config.name] if config and config.is_built_in else BuiltIn
            if kind.likeliest_rules is not BuiltIn.likeliest_rules:
                self.rules[system] = OwnRules(planned.parses[0].train, planned.split, count)

    def tasks(self) -> Iterable[Task[Any]]:
        return [*tasks_of(self.planned.values()), *self.rules.values()]

    def finish(self, results: Results) -> Table:
        rows, notes = [], [_NOTE]
        for system, planned in self.planned.items():
            # The table of scores reports a failure.
            with suppress(InducerError):
                own = results[self.rules[system]] if system in self.rules else {}
                found, left_out = self._rows(planned.get(results), own)
                rows += [{"inducer": system.label} | row for row in found]
                if left_out:
                    notes.append(f"Not shown: {left_out:,} rarer categories of {system.label}.")
                elif not found:
                    notes.append(f"{system.label} labels no phrase and no word.")
        if self.sentences is None and not rows:
            raise InputError(
                f"there are no categories to show: {' '.join(notes[1:])} "
                "inside-outside, neural-pcfg and abl have them"
            )
        if self.sentences and self.sentences < len(self.evaluation.scored):
            notes.append(f"Counted on the first {self.sentences:,} sentences.")
        said = [*map(Note.on_column, notes), *notes_of(list(self.planned)), *self.evaluation.notes]
        return Table("categories", rows, self.evaluation.signature, said)

    def _rows(self, output: Output, own: Rules) -> tuple[list[Row], int]:
        words, yields, rules = _counted(output, self.sentences)
        rows, left_out = [], 0

        def commonest(counts: Counts, name: str) -> list[list[object]]:
            return list(map(list, counts[name].most_common(self.count)))

        for kind, counts in (("phrase", yields), ("word", words)):
            names = sorted(counts, key=lambda name: -counts[name].total())
            left_out += len(names[_MOST_CATEGORIES:])
            for name in names[:_MOST_CATEGORIES]:
                row: Row = {"category": name, "kind": kind, "count": counts[name].total()}
                row["rules_from"] = "model" if name in own else "trees"
                if kind == "word":
                    row["words"] = own.get(name) or commonest(words, name)
                else:
                    row["yields"] = commonest(yields, name)
                    row["rules"] = own.get(name) or commonest(rules, name)
                rows.append(row)
        return rows, left_out


def _counted(output: Output, sentences: int | None) -> tuple[Counts, Counts, Counts]:
    """For each category: its words, its yields, and the right sides of its rules."""
    words: Counts = defaultdict(Counter)
    yields: Counts = defaultdict(Counter)
    rules: Counts = defaultdict(Counter)
    spans, classes = output.parses.spans.in_tree_order(), output.parses.classes
    for index, tokens in enumerate(islice(output.split.tokens("words"), sentences)):
        leaves = classes[index] if classes else tokens
        for name, token in zip(leaves, tokens, strict=True) if classes else ():
            words[name][token] += 1
        # From each position, the end and the name of the widest constituent so far.
        widest = [(at + 1, leaf) for at, leaf in enumerate(leaves)]
        for begin, end, label in reversed(spans.labelled(index)):
            children, at = [], begin
            while at < end:
                at, child = widest[at]
                children.append(child)
            if children and label not in ("", NO_LABEL):
                yields[label][" ".join(tokens[begin:end])] += 1
                # A span that crosses another has no rule.
                if at == end:
                    rules[label][" ".join(children)] += 1
            if children:
                widest[begin] = (end, label or NO_LABEL)
    return words, yields, rules
