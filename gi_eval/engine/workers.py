"""Who does the work: this process, local processes or a Dask cluster, one batch at a time."""

import gc
import logging
import multiprocessing
import os
import uuid
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from gi_eval.engine.store import Arrays
from gi_eval.engine.tasks import Job, code_version
from gi_eval.engine.training import TrainJob, first_answers, packed, require_same_trees
from gi_eval.errors import GiEvalError, InducerError, InputError
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.outside.process import end_marked, follow_parent, marked_environment
from gi_eval.runtime.feedback import log, progress_bars
from gi_eval.runtime.files import TEMPORARY_PREFIX, explaining_full_disk
from gi_eval.runtime.registry import require_extra
from gi_eval.runtime.threads import ONE_BLAS_THREAD, thread_limit

_CONNECT_SECONDS = 10
_DASK_LOGS = ("distributed.client", "distributed.core", "distributed.batched")


class Outcome(NamedTuple):
    results: list[Arrays | GiEvalError]
    model: Arrays | None = None


@dataclass(frozen=True)
class Batch:
    """What a worker does at one go: train a model once, then run every job that uses it."""

    config: InducerConfig | None
    train: TrainJob | None
    jobs: list[Job]
    keeps_model: bool = False

    def run(self) -> Outcome:
        with explaining_full_disk():
            if self.train and self.keeps_model:
                return self._run_and_keep(self.train)
            with self.train.model() if self.train else nullcontext() as model:
                return Outcome([_attempt(job, model) for job in self.jobs])

    def _run_and_keep(self, train: TrainJob) -> Outcome:
        config, text, results = train.config, train.training.text, None
        try:
            with train.model() as model:
                kept = packed(model, config.label)
                results = [_attempt(job, model) for job in self.jobs]
                is_checked = kept and not config.is_built_in
                trees = first_answers(model, config.traits, text) if is_checked else None
            # Only now, so that two copies of a large model are never in memory.
            if trees:
                require_same_trees(config, kept, text, trees)
        except GiEvalError as error:
            if results is None:
                raise
            log.warning(f"the model of {config.label} is not kept, since {error}")
            return Outcome(results)
        return Outcome(results, kept)


def _attempt(job: Job, model: Any) -> Arrays | GiEvalError:
    try:
        return job(model)
    except GiEvalError as error:
        return error


class Workers:
    # How many batches to keep submitted.
    width = 1

    def submit(self, batch: Batch) -> "Future[Outcome]":
        raise NotImplementedError

    def require_alive(self) -> None:
        """Raise if no further work can be done."""

    def close(self) -> None:
        """Stop whatever was started."""


def open_workers(jobs: int | None, scheduler: str | None, batches: int) -> Workers:
    if scheduler:
        return Cluster(scheduler)
    return Processes(min(jobs, batches)) if jobs and min(jobs, batches) > 1 else ThisProcess(jobs)


class ThisProcess(Workers):
    def __init__(self, threads: int | None) -> None:
        self._threads = threads

    def submit(self, batch: Batch) -> "Future[Outcome]":
        future: Future[Outcome] = Future()
        try:
            with thread_limit(self._threads):
                future.set_result(batch.run())
        except Exception as error:
            future.set_exception(error)
        return future


class Processes(Workers):
    """Local processes of one thread each. If one dies, the pool is started afresh."""

    def __init__(self, count: int) -> None:
        self._count, self.width = count, 2 * count
        self._pool: Any = None
        # A killed worker cannot tidy up, so its programs are marked and its files kept together.
        self._mark = uuid.uuid4().hex
        self._folder = TemporaryDirectory(prefix=TEMPORARY_PREFIX, ignore_cleanup_errors=True)

    def submit(self, batch: Batch) -> "Future[Outcome]":
        from loky import BrokenProcessPool, ProcessPoolExecutor

        if self._pool:
            with suppress(BrokenProcessPool):
                future: Future[Outcome] = self._pool.submit(_run_as_worker, batch)
                return future
            self._pool.shutdown(kill_workers=True)
        self._pool = ProcessPoolExecutor(
            self._count,
            initializer=_start_worker,
            initargs=(os.getpid(), self._mark),
            env=ONE_BLAS_THREAD | {"TMPDIR": self._folder.name},
        )
        return self.submit(batch)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        end_marked(self._mark)
        self._folder.cleanup()


class Cluster(Workers):
    """A Dask scheduler, which itself moves the work of a worker that dies."""

    def __init__(self, address: str) -> None:
        require_extra("dask", "--scheduler")
        from distributed import Client

        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._address = address
        # Dask logs a traceback for each thing that a lost scheduler breaks.
        for name in _DASK_LOGS:
            logging.getLogger(name).addFilter(self._is_connected)
        if not self._client.nthreads():
            log.info(f"waiting for workers to join {address}")

    def submit(self, batch: Batch) -> "Future[Outcome]":
        self.require_alive()
        future: Future[Outcome] = Future()

        def settle(remote: Any) -> None:
            try:
                future.set_result(remote.result())
            except BaseException as error:
                future.set_exception(error)

        try:
            remote = self._client.submit(_run_as_worker, batch, code_version(), pure=False)
            remote.add_done_callback(settle)
            self.width = max(2 * int(sum(self._client.nthreads().values())), 8)
        except (OSError, RuntimeError):
            raise self._lost() from None
        return future

    def require_alive(self) -> None:
        if not self._is_connected():
            raise self._lost()

    def close(self) -> None:
        was_connected = self._is_connected()
        with suppress(Exception):
            self._client.close(timeout=2)
        for name in _DASK_LOGS if was_connected else ():
            logging.getLogger(name).removeFilter(self._is_connected)

    def _is_connected(self, _: object = None) -> bool:
        return bool(self._client.status == "running")

    def _lost(self) -> GiEvalError:
        return GiEvalError(
            f"the Dask scheduler at {self._address} has gone; `gi-eval run` keeps finished work, "
            "so the same command resumes"
        )


def _run_as_worker(batch: Batch, version: str | None = None) -> Outcome:
    if version and version != code_version():
        raise InducerError("a worker runs another version of gi-eval; install the same one there")
    if version and batch.config and batch.config.template is not None:
        os.chdir(batch.config.working_folder())
    try:
        with thread_limit(1), progress_bars(False):
            return batch.run()
    except GiEvalError:
        raise
    except Exception as error:
        # Whatever else reaches the runner then means that the worker itself was lost.
        raise InducerError(f"{type(error).__name__}: {error}") from error


def _start_worker(parent: int, mark: str) -> None:
    os.environ.update(marked_environment(mark))
    # As in `cli.main`: importing and compiling make many objects and little garbage.
    gc.set_threshold(200_000)
    # Loky leaves its own method in place, under which a user's `multiprocessing.Pool` hangs.
    multiprocessing.set_start_method(None, force=True)
    follow_parent(parent)
