"""The wall time and peak memory of a whole process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

Command = Sequence[object]

GI_EVAL = (sys.executable, "-m", "gi_eval")

_ENOUGH_SECONDS, _MOST_RUNS = 15, 7


@dataclass(frozen=True)
class Timing:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str
    remarks: str
    # The wall time of every run, where this is the median of several.
    seen: tuple[float, ...] = ()

    def __str__(self) -> str:
        return f"{figure(self.seconds)} s, {self.megabytes:,.0f} MB"


def figure(value: float) -> str:
    return f"{value:.2g}" if value < 10 else f"{value:,.0f}"


def ratio(slow: Timing, fast: Timing) -> str:
    """That of the medians, and the range over all pairs of runs."""
    ratios = [a / b for a in slow.seen or [slow.seconds] for b in fast.seen or [fast.seconds]]
    ends = f" ({figure(min(ratios))} to {figure(max(ratios))})" if len(ratios) > 1 else ""
    return figure(slow.seconds / fast.seconds) + ends


def once(command: Command, **environment: str) -> Timing:
    """Memory is that of the largest process, and never less than this script's own."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=errors, env=os.environ | environment
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode()[-2000:]}")
        scale = 2**20 if sys.platform == "darwin" else 2**10
        printed, remarks = (each.read(1000).decode(errors="replace") for each in (output, errors))
        processor_seconds = usage.ru_utime + usage.ru_stime
        return Timing(seconds, processor_seconds, usage.ru_maxrss / scale, printed, remarks)


def warm(command: Command) -> Timing:
    """The median of several runs; a slow command is run only once."""
    timings = [once(command)]
    while len(timings) < _MOST_RUNS and sum(t.seconds for t in timings) < _ENOUGH_SECONDS:
        timings.append(once(command))
    return median(timings)


def median(timings: list[Timing]) -> Timing:
    middle = sorted(timings, key=lambda timing: timing.seconds)[(len(timings) - 1) // 2]
    return replace(middle, seen=tuple(timing.seconds for timing in timings))


def cold(command: Command) -> Timing:
    """With no kernel compiled yet."""
    with tempfile.TemporaryDirectory() as cache:
        return once(command, NUMBA_CACHE_DIR=cache)
