"""Sharing work among threads. NumPy, tokenizers and ONNX Runtime all release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")

MAX_DEFAULT_THREADS = 8


def processors() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """OMP_NUM_THREADS, which torch obeys and Spark and Ray set, or else the processors."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else min(processors(), MAX_DEFAULT_THREADS)


def map_in_threads(work: Callable[[Part], Outcome], parts: Iterable[Part], threads: int) -> Iterator[Outcome]:
    """As `map`, reading only a few parts ahead. The pool lasts for one call, since a fork would not inherit it."""
    parts = iter(parts)
    first = list(islice(parts, 2))
    if threads == 1 or len(first) < 2:
        yield from map(work, chain(first, parts))
        return
    pool, running = ThreadPoolExecutor(threads), deque[Future[Outcome]]()
    try:
        for part in chain(first, parts):
            running.append(pool.submit(work, part))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for the rest
