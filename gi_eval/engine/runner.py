"""Computing the tasks of an experiment, each at most once, and then its table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from typing import Any, TypeVar

from gi_eval.engine.results import ResultCache
from gi_eval.engine.tasks import Experiment, Task
from gi_eval.engine.training import TrainJob
from gi_eval.engine.workers import Batch, Outcome, ThisProcess, Workers, open_workers
from gi_eval.errors import GiEvalError, InducerError, InputError, require_count
from gi_eval.options.fitting import Working
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import log, plural, progress_bar
from gi_eval.runtime.threads import cores

T = TypeVar("T")
# Tasks that share one model, or one task that has none.
Group = list[Task[Any]]
_POLL_SECONDS = 1
# Work that is worth a word beforehand, and work that repays starting a process for each core.
_MANY_FITS, _WORTH_PROCESSES = 50, 5e6
# Each process holds its own copy of the libraries and of a corpus.
_MOST_UNASKED = 8


class Runner:
    """Does experiments. With a store, a failed task is recorded; without, it ends the work."""

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        results: ResultCache | None = None,
    ) -> None:
        if jobs is not None:
            require_count("--jobs", jobs, 1, limits.JOBS)
        if scheduler and jobs:
            raise InputError("--jobs counts local processes; leave it out with --scheduler")
        self._jobs, self._scheduler, self.results = jobs, scheduler, results or ResultCache()
        self._store = self.results.store
        self.computed = self.reused = 0

    def execute(self, experiment: Experiment[T]) -> T:
        tasks = distinct(experiment.tasks())
        waiting, self.reused = self.results.plan(tasks)
        self.results.begin()
        groups = _in_working_order(_grouped(waiting))
        if (fits := count_fits(waiting).total()) >= _MANY_FITS:
            log.info(f"to do: {plural(fits, 'fit')}")
        with progress_bar("tasks", len(groups)) as self._advance:
            for jobs, share in self._shares(groups):
                with closing(open_workers(jobs, self._scheduler, len(share))) as workers:
                    self._finish(workers, share)
        self.results.end()
        return experiment.finish(self.results)

    def _shares(self, groups: list[Group]) -> list[tuple[int | None, list[Group]]]:
        """The number of processes for each part of the work; None is this one, with threads.

        Outside inducers run one at a time unless asked, since they may share a GPU or a folder.
        """
        own = [group for group in groups if not _is_outside(group)]
        weights = list(map(_weight, own))
        # One task that outweighs the rest is quicker on threads.
        is_worth_it = sum(weights) > max(_WORTH_PROCESSES, 3 * max(weights, default=0))
        if self._jobs or self._scheduler or not is_worth_it:
            return [(self._jobs, groups)]
        return [(min(cores(), _MOST_UNASKED), own), (None, list(filter(_is_outside, groups)))]

    def _finish(self, workers: Workers, groups: list[Group]) -> None:
        while groups:
            ready = [group for group in groups if self._is_ready(group)]
            groups = [group for group in groups if not self._is_ready(group)]
            # A dying worker takes its neighbours' work with it. Alone, only the culprit fails.
            for lost in self._compute(workers, ready):
                if self._compute(workers, [lost]) and self._compute(workers, [lost]):
                    self._fail(lost, InducerError("the worker process died on every try"))

    def _is_ready(self, group: Group) -> bool:
        return all(self.results.is_settled(need) for task in group for need in task.needs)

    def _compute(self, workers: Workers, groups: Iterable[Group]) -> list[Group]:
        """Compute the groups, and return those whose worker was lost."""
        running: dict[Future[Outcome], Group] = {}
        lost: list[Group] = []

        def collect_until(most: int) -> None:
            while len(running) > most:
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    if self._collect(workers, running[future], future):
                        self._advance(1)
                    else:
                        lost.append(running[future])
                    del running[future]
                workers.require_alive()

        for group in groups:
            try:
                batch = self._batch(group)
            except InducerError as error:
                self._fail(group, error)
                continue
            running[workers.submit(batch)] = group
            collect_until(workers.width - 1)
        collect_until(0)
        return lost

    def _batch(self, group: Group) -> Batch:
        self.results.require_unchanged_code(group[0])
        jobs = [task.job(*(self.results[need] for need in task.needs)) for task in group]
        if (train := group[0].train) is None:
            return Batch(group[0].config, None, jobs)
        stored, workdir = self.results.model_of(train), None
        if self._store and "workdir" in train.config.traits.fit_takes:
            name = re.sub(r"\W+", "-", train.config.label).strip("-")[:40]
            workdir = self._store.folder.with_name("work") / f"{name}-{train.key[:12]}"
        keeps = bool(self._store and train.is_worth_keeping and not stored)
        fit = TrainJob(train.config, train.training(), stored, workdir)
        return Batch(train.config, fit, jobs, keeps)

    def _collect(self, workers: Workers, group: Group, future: "Future[Outcome]") -> bool:
        """Keep the results of a group, or its failure. Returns False if its worker was lost."""
        error = None if future.cancelled() else future.exception()
        is_own = isinstance(error, GiEvalError) or isinstance(workers, ThisProcess)
        if future.cancelled() or (error and not is_own):
            return False
        try:
            self.results.require_unchanged_code(group[0])
        except InducerError as changed:
            error = changed
        if error:
            self._fail(group, error)
            return True
        results, model = future.result()
        if model and group[0].train:
            self.results.keep_model(group[0].train, model)
        for task, result in zip(group, results, strict=True):
            if isinstance(result, GiEvalError):
                self._fail([task], result)
            else:
                self.results.keep(task, result)
                self.computed += 1
        return True

    def _fail(self, group: Group, error: BaseException) -> None:
        expected, task = isinstance(error, GiEvalError), group[0]
        if not self._store and not expected:
            raise error
        cause = str(error) if expected else f"{type(error).__name__}: {error}"
        if not self._store:
            kind = InputError if isinstance(error, InputError) else InducerError
            raise kind(f"{task.inducer}: {cause}").with_trace_of(error) from error
        if cause not in self.results.failures.values():
            log.warning(f"{task.inducer} failed on {task.corpus}: {cause}")
            if trace := getattr(error, "trace", ""):
                log.debug(trace)
        self.results.failures |= {task.key: cause for task in group}


def count_fits(tasks: Iterable[Task[Any]]) -> Counter[str]:
    """How often these tasks fit each inducer."""
    fits: Counter[str] = Counter()
    for first, *_ in _grouped(tasks):
        fits[first.inducer] += first.fits + bool(first.train and first.train.config.traits.learns)
    return fits


def _grouped(tasks: Iterable[Task[Any]]) -> list[Group]:
    groups = defaultdict(list)
    for task in tasks:
        groups[task.train.key if task.train else task.key].append(task)
    return list(groups.values())


def _weight(group: Group) -> float:
    train = group[0].train
    return (train.weight if train else 0.0) + sum(task.weight for task in group)


def _is_outside(group: Group) -> bool:
    return bool(group[0].config and not group[0].config.is_built_in)


def _in_working_order(groups: list[Group]) -> list[Group]:
    """Longest first, so that no worker is left with a long one at the end.

    One group of each inducer leads, or at first use all workers would compile the same kernels.
    """
    leaders: dict[str, Group] = {}
    rest = []
    for group in sorted(groups, key=_weight, reverse=True):
        config = group[0].config
        if leaders.setdefault(config.name if config else "", group) is not group:
            rest.append(group)
    return [*leaders.values(), *rest]


def distinct(tasks: Iterable[Task[Any]]) -> list[Task[Any]]:
    """Each task once, after those that it needs."""
    found: dict[str, Task[Any]] = {}
    for task in tasks:
        for each in (*distinct(task.needs), task):
            found.setdefault(each.key, each)
    return list(found.values())


def execute(experiment: Experiment[T], options: Working) -> T:
    """Do an experiment, and store nothing."""
    return Runner(options["jobs"], options["scheduler"]).execute(experiment)
