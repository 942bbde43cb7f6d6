"""Clocks, memory and fresh processes."""

import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Row = dict[str, Any]  # of a table: its keys are the headings
Tables = dict[str, list[Row]]

MAX_PASSES, ENOUGH_SECONDS = 5, 3


def in_fresh_process(function: Callable[..., T], *args: Any) -> T:
    """So that one contender's imports, caches and memory do not count for the next."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def timed_passes(work: Callable[[], T]) -> tuple[T, float]:
    """The result and the median seconds. Quick work is repeated, to steady the figure."""
    seconds: list[float] = []
    while len(seconds) < MAX_PASSES and sum(seconds) < ENOUGH_SECONDS:
        result, elapsed = timed(work)
        seconds.append(elapsed)
    return result, statistics.median(seconds)


def peak_megabytes() -> float:
    """This process's highest resident memory."""
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def reset_peak() -> None:
    """Count the peak from now on. Only Linux can: elsewhere later figures are upper bounds."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def progress(message: str) -> None:
    print(f"{message}...", file=sys.stderr, flush=True)
