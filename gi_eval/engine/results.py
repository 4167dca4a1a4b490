"""The results of tasks: which may be reused, and which may be kept for a later run."""

import shlex
import uuid
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gi_eval.data import arrays
from gi_eval.engine.store import Arrays, Store
from gi_eval.engine.tasks import Task, code_version
from gi_eval.engine.training import Train
from gi_eval.errors import InducerError, unknown
from gi_eval.inducers.config import InducerConfig
from gi_eval.runtime.feedback import log, plural
from gi_eval.runtime.files import write_atomically

T = TypeVar("T")


class Edition(msgspec.Struct):
    """Which stored results of one inducer are current. It is stored beside them."""

    # Part of every key, so that a new edition ends all earlier results.
    edition: str = ""
    # A hash of the inducer's tasks in a run that has not ended.
    unfinished: str = ""


class ResultCache:
    """The results of a command. Without a store, they last as long as this object."""

    def __init__(
        self, store: Store | None = None, refresh: Sequence[str] = (), reuse: Sequence[str] = ()
    ) -> None:
        self.store, self._refresh, self._reuse = store, set(refresh), set(reuse)
        self._in_memory: dict[str, Arrays] = {}
        self._on_disk: set[str] = set()
        self._unsteady: set[str] = set()
        # By the identity of each inducer: its edition, and the text of the one that is on disk.
        self._editions: dict[str, Edition] = {}
        self._written: dict[str, bytes] = {}
        self._refreshed: list[str] = []
        self.failures: dict[str, str] = {}

    def plan(self, tasks: list[Task[Any]]) -> tuple[list[Task[Any]], int]:
        """The tasks that are left to do, and the number of stored results and models to reuse."""
        if not self.store:
            return tasks, 0
        configs = dict.fromkeys(task.config for task in tasks if task.config)
        names = dict.fromkeys(name for config in configs for name in (config.label, config.name))
        for flag, given in (("--refresh", self._refresh), ("--reuse", self._reuse)):
            for name in given - names.keys():
                raise unknown(f"inducer for {flag}", name, names)
        by_inducer = defaultdict(list)
        for task in tasks:
            by_inducer[task.config and task.config.identity].append(task)
        reused = sum(map(self._plan_inducer, by_inducer.values()))
        return [task for task in tasks if task.key not in self._on_disk], reused

    def begin(self) -> None:
        """End the results of --refresh at once. Others stay until there is a new one to keep."""
        for identity in self._refreshed:
            self._write_edition(identity)

    def end(self) -> None:
        for identity in self._written:
            self._editions[identity].unfinished = ""
            self._write_edition(identity)

    def __getitem__(self, task: Task[T]) -> T:
        if task.key in self.failures:
            raise InducerError(self.failures[task.key])
        if self.store and task.key not in self._in_memory:
            return task.decode(self.store[self._key(task)])
        return task.decode(self._in_memory[task.key])

    def is_settled(self, task: Task[Any]) -> bool:
        return any(task.key in keys for keys in (self._on_disk, self._in_memory, self.failures))

    def keep(self, task: Task[Any], result: Arrays) -> None:
        if self.store and self._is_steady(task.config):
            self._store(task, result)
            self._on_disk.add(task.key)
        else:
            self._in_memory[task.key] = result

    def model_of(self, train: Train) -> Arrays | None:
        return self.store[self._key(train)] if self.store and self._has_model(train) else None

    def keep_model(self, train: Train, model: Arrays) -> None:
        if self.store and self._is_steady(train.config):
            self._store(train, model)

    def _store(self, work: Task[Any] | Train, result: Arrays) -> None:
        assert self.store is not None
        if work.config and not work.config.is_built_in:
            self._write_edition(work.config.identity)
        self.store[self._key(work)] = result

    def require_unchanged_code(self, task: Task[Any]) -> None:
        if task.config and (file := task.config.dependencies.changed_code()):
            raise InducerError(
                f"{file} was edited while gi-eval ran, and one table must not mix two versions; "
                "run it again"
            )

    def _plan_inducer(self, tasks: list[Task[Any]]) -> int:
        """Decide whether one inducer's stored results stand, and say so if it is not built in."""
        assert self.store is not None
        config, verdict = tasks[0].config, ""
        if config:
            current = self._editions[config.identity] = self._read_edition(config.identity)
        done = {task.key for task in tasks if self._key(task) in self.store}
        fits = {t.train.key: t.train for t in tasks if t.train and t.key not in done}
        models = sum(map(self._has_model, fits.values()))
        if config:
            names = {name for t in tasks if t.config for name in (t.config.label, t.config.name)}
            work = arrays.digest(*sorted(task.key for task in tasks))
            stands, verdict = _verdict(config, current, work, bool(names & self._reuse))
            if names & self._refresh:
                stands, verdict = False, ""
                self._refreshed.append(config.identity)
            stored = " and ".join(
                plural(count, f"stored {noun}")
                for count, noun in ((len(done), "result"), (models, "model"))
                if count
            )
            if stored and verdict:
                log.warning(f"{'Reusing' if stands else 'Not reusing'} {stored} of {verdict}")
            if not stands:
                current.edition, done, models = uuid.uuid4().hex, set(), 0
            current.unfinished = work
        self._on_disk |= done
        return len(done) + models

    def _has_model(self, train: Train) -> bool:
        return bool(self.store and train.is_worth_keeping and self._key(train) in self.store)

    def _key(self, work: Task[Any] | Train) -> str:
        """Its key in the store. Only outside models and parses outlive a change to gi-eval."""
        config, prefix = work.config, "model-" if isinstance(work, Train) else ""
        is_own = isinstance(work, Train) or work.is_inducers_own
        version = "" if config and is_own and not config.is_built_in else code_version()
        if config:
            version += config.dependencies.digest + self._editions[config.identity].edition
        return prefix + arrays.digest(work.key, version)

    def _read_edition(self, identity: str) -> Edition:
        try:
            return msgspec.json.decode(self._edition_file(identity).read_bytes(), type=Edition)
        except FileNotFoundError:
            return Edition()
        except (OSError, msgspec.DecodeError):
            return Edition(uuid.uuid4().hex)

    def _write_edition(self, identity: str) -> None:
        content, file = msgspec.json.encode(self._editions[identity]), self._edition_file(identity)
        if content != self._written.get(identity):
            file.parent.mkdir(exist_ok=True)
            write_atomically(file, content)
            self._written[identity] = content

    def _edition_file(self, identity: str) -> Path:
        assert self.store is not None
        return self.store.folder / f"inducer-{identity[:32]}.json"

    def _is_steady(self, config: InducerConfig | None) -> bool:
        """Whether the inducer's files are still as they were when the work began."""
        if config is None:
            return True
        if config.label not in self._unsteady and (path := config.dependencies.changed_data()):
            self._unsteady.add(config.label)
            log.warning(
                f"{path} changed while {config.label} ran, so its further results are not stored. "
                "If the inducer itself writes there, let it write to its workdir instead."
            )
        return config.label not in self._unsteady


def _verdict(config: InducerConfig, current: Edition, work: str, asked: bool) -> tuple[bool, str]:
    """Whether an inducer's stored results stand, and the reason for the user."""
    if config.is_built_in:
        return True, ""
    label, name = config.label, shlex.quote(config.label)
    if config.dependencies.is_declared:
        reason = "its code, its options and the files in its depends_on are unchanged"
    elif current.unfinished == work:
        reason = "this resumes a run that was interrupted"
    elif asked:
        reason = "--reuse asks for it"
    else:
        return False, (
            f"{label}, since gi-eval cannot see all that it reads. To reuse results, list its "
            f"files in depends_on, or add --reuse {name}"
        )
    return True, f"{label}, since {reason}. To compute them again, add --refresh {name}"
