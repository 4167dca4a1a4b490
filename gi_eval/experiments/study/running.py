"""The commands `run` and `report`: running a study into a folder, and drawing its report again."""

import re
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

from gi_eval.data.notes import Note
from gi_eval.data.table import Table
from gi_eval.engine.results import ResultCache
from gi_eval.engine.runner import Runner, count_fits, distinct
from gi_eval.engine.store import Store
from gi_eval.errors import InputError
from gi_eval.experiments.study.planning import PlannedStudy
from gi_eval.experiments.study.request import Request
from gi_eval.options.declaration import PathLike, as_list, declared, narrowed
from gi_eval.options.fitting import Display, Redrawing
from gi_eval.options.study import Launching, RunOptions
from gi_eval.report import folder as run_folder
from gi_eval.report.arranging import check_arranging
from gi_eval.report.merging import merge
from gi_eval.report.sections import headline
from gi_eval.runtime.feedback import log, plural

# In a signature: the hash of a scored corpus, and its limit on length.
_CORPUS = re.compile(r"corpus:.*? #([0-9a-f]+) \|.*? \| max-length:(\w+)")


def run(corpora: object, inducers: object, options: RunOptions) -> list[Table]:
    keys = {name: value for name, value in options.items() if name not in declared(Launching)}
    request = Request.of(corpora, inducers, keys)
    check_arranging(narrowed(Display, request.study.options), request.study.options["by"])
    with chdir(request.directory):
        study = PlannedStudy(request)
    shown = Path(options["out"]).expanduser() if options["out"] else _usual_folder(study)
    folder = shown.absolute()
    run_folder.require_free(shown)
    results = ResultCache(Store(folder / run_folder.CELLS), options["refresh"], options["reuse"])
    runner = Runner(options["jobs"], options["scheduler"], results)
    with chdir(request.directory):
        if options["dry_run"]:
            return [_task_list(study, runner)]
        with run_folder.claim(folder):
            for line in _on_outside_fits(study):
                log.info(line)
            tables = runner.execute(study)
            cells = {"computed": runner.computed, "reused": runner.reused}
            cells["failed"] = len(runner.results.failures)
            file = folder / run_folder.STUDY
            inputs = request.files_to_repeat(file, study.corpora, study.inducers)
            run_folder.publish(folder, tables, {"cells": cells}, inputs)
    counts = ", ".join(f"{count:,} {state}" for state, count in cells.items())
    log.info(f"tasks: {counts}. The report is {shown / 'report.html'}")
    return _comparisons(tables, {"folder": str(shown), **cells})


def _task_list(study: PlannedStudy, runner: Runner) -> Table:
    tasks = distinct(study.tasks())
    waiting = dict.fromkeys(runner.results.plan(tasks)[0])
    rows = [
        {"corpus": t.corpus, "inducer": t.inducer, "task": t.name, "done": t not in waiting}
        for t in tasks
    ]
    done, fits = len(rows) - len(waiting), plural(count_fits(waiting).total(), "fit")
    counts = f"{plural(len(rows), 'task')}, {done:,} done. To do: {fits}."
    return Table(
        "cells", rows, study.signature, list(map(Note, [counts, *_on_outside_fits(study)]))
    )


def _on_outside_fits(study: PlannedStudy) -> list[str]:
    """How often each outside inducer is fitted, where that is more than its scores need."""
    scores = (
        task for each in study.sections for task in next(iter(each.experiments.values())).tasks()
    )
    every, least = (
        count_fits(task for task in distinct(tasks) if task.config and not task.config.is_built_in)
        for tasks in (study.tasks(), scores)
    )
    return [
        f"This study fits {name} {count:,} times; --scores-only makes that {least[name]:,}."
        for name, count in every.items()
        if count > least[name] > 0
    ]


def redraw(runs: PathLike | Sequence[PathLike], options: Redrawing) -> list[Table]:
    out = options["out"]
    folders = [Path(each).expanduser() for each in as_list(runs)]
    if len(folders) != 1 and not out:
        raise InputError(f"{plural(len(folders), 'run')} given; merging needs a folder, --out DIR")

    def read() -> list[Table]:
        return merge({str(folder): run_folder.read_tables(folder) for folder in folders})

    target = Path(out).expanduser() if out else folders[0]
    in_place = [folder.resolve() for folder in folders] == [target.resolve()]
    try:
        read()
        if not in_place and (target / run_folder.STUDY).exists():
            raise InputError(f"{target} holds the results of a study; choose another --out")
        with run_folder.claim(target):
            # Read again under the lock: a run may have ended in between.
            tables, earlier = read(), run_folder.read_manifest(target)
            facts = {key: earlier[key] for key in ("cells",) if in_place and key in earlier}
            run_folder.publish(target, tables, facts, {})
    except (KeyError, IndexError, TypeError) as error:
        raise InputError(f"the stored rows are damaged ({error!r}); run the study again") from error
    log.info(f"the report is {target / 'report.html'}")
    return _comparisons(tables, {})


def _comparisons(tables: list[Table], attached: dict[str, Any]) -> list[Table]:
    comparisons = headline(tables)
    comparisons[0].attached.update(attached)
    return comparisons


def _usual_folder(study: PlannedStudy) -> Path:
    """The folder of a run that names none: the first that holds no results on another corpus.

    A run's own experiment file resumes in place.
    """
    request = study.request
    if request.file and run_folder.is_run_folder(request.file.parent):
        return request.file.parent
    names = (
        [request.file.stem] if request.file else [Path(s).name for s, _ in request.study.corpora]
    )
    name = re.sub(r"[^\w+]+", "-", "+".join(names)).strip("-")[:80] or "run"
    folder, number, own = Path("runs", name), 1, set(_CORPUS.findall(study.signature))
    while set(_CORPUS.findall(str(run_folder.read_manifest(folder).get("signature")))) - own:
        number += 1
        folder = Path("runs", f"{name}-{number}")
    return folder
