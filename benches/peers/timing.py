"""Times jobs against one another on a machine whose speed drifts."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from statistics import median

ROUNDS = 5


def seconds_of(job: Callable[[], object]) -> float:
    """Run it once."""
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def medians(timings: Sequence[Callable[[], float]]) -> list[float]:
    """Give the median of the seconds that each reports, taking turns so that a busy moment is shared."""
    rounds = [[timing() for timing in timings] for _ in range(ROUNDS)]
    return [median(seconds) for seconds in zip(*rounds, strict=True)]


def in_turns(jobs: Sequence[Callable[[], object]]) -> list[float]:
    """Give each job's median seconds."""
    return medians([partial(seconds_of, job) for job in jobs])


def confine(cores: list[int]) -> None:
    """Move every thread, since the peers keep pools of them."""
    for thread in os.listdir("/proc/self/task"):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), cores)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keep this process, and those that it starts, to this many cores."""
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < count:
        raise RuntimeError(f"this table needs {count} cores, and only {len(allowed)} may be used")
    confine(allowed[:count])
    try:
        yield
    finally:
        confine(allowed)
