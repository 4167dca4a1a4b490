"""How many fits a command needs and about how long it takes, said before it starts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from gi_eval.engine.tasks import Task
from gi_eval.inducers.registry import BUILT_IN
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.kernels import count_uncompiled

# Tasks that share one model, or one task that has none.
Group = list[Task[Any]]
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
# To compile one kernel; and for a process to start and load the compiled ones.
_COMPILE_SECONDS, _START_SECONDS = 1.5, 2.0


def grouped(tasks: Iterable[Task[Any]]) -> list[Group]:
    groups = defaultdict(list)
    for task in tasks:
        groups[task.train.key if task.train else task.key].append(task)
    return list(groups.values())


def seconds_of(group: Group) -> float:
    train = group[0].train
    return (train.seconds if train else 0.0) + sum(task.seconds for task in group)


def is_outside(group: Group) -> bool:
    return bool(group[0].config and not group[0].config.is_built_in)


@dataclass(frozen=True)
class Forecast:
    fits: int
    # Processor seconds for each built-in inducer, and fits for each outside one.
    seconds: Counter[str]
    outside: Counter[str]
    # The packages whose kernels the work calls.
    packages: tuple[str, ...]

    @classmethod
    def of(cls, groups: Iterable[Group]) -> "Forecast":
        seconds: dict[str, Any] = defaultdict(float)
        fits: Counter[str] = Counter()
        outside: Counter[str] = Counter()
        packages = {"gi_eval.metrics"}
        for group in groups:
            first = group[0]
            count = first.fits + bool(first.train and first.train.config.traits.learns)
            fits[first.inducer] += count
            if is_outside(group):
                outside[first.inducer] += count
            else:
                seconds[first.inducer] += seconds_of(group)
                module = (
                    BUILT_IN.path(first.config.name) if first.config else "gi_eval.automata.bounds"
                )
                packages.add(".".join(module.partition(":")[0].split(".")[:3]))
        return cls(fits.total(), Counter(seconds), +outside, tuple(packages))

    def describe(self, cores: int, around: float) -> str:
        """The forecast in words. `around` is the seconds before and after the tasks."""
        text, total = plural(self.fits, "fit"), sum(self.seconds.values())
        if total:
            ((name, most),) = self.seconds.most_common(1)
            drop = "--no-bounds leaves them out" if name == "automata" else "-i chooses inducers"
            compiling = _COMPILE_SECONDS * count_uncompiled(self.packages)
            whole = _START_SECONDS + around + (total + compiling) / cores
            text += f"; roughly {duration(whole)} in all on {plural(cores, 'core')}"
            text += ", with compiling, which happens once" * (compiling > 0.2 * total)
            if len(self.seconds) > 1:
                text += f". {most / total:.0%} of the fitting is for {name} ({drop})"
        unknown = ", ".join(f"{plural(n, 'fit')} of {name}" for name, n in self.outside.items())
        return f"{text}; the time of {unknown} is not known." if unknown else f"{text}."


def duration(seconds: float) -> str:
    """
    >>> duration(0.2), duration(200), duration(30_000)
    ('1 second', '3 minutes', '8 hours')
    """
    unit, size = next(u for u in _UNITS if seconds >= 1.5 * u[1] or u[1] == 1)
    return plural(max(round(seconds / size), 1), unit)
