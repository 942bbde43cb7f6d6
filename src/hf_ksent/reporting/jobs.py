"""A long piece of the demo's work, on a thread of its own, so that the page can show its progress and cancel it."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any


class Cancelled(Exception):
    pass


class _Notices(logging.Handler):
    def __init__(self, messages: list[str]) -> None:
        super().__init__()
        self._messages, self._thread = messages, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:  # other threads serve other visitors
            self._messages.append(record.getMessage())


@contextmanager
def noticing(messages: list[str]) -> Iterator[None]:
    """Add to `messages` what the library says on this thread: all that a terminal would show."""
    logger, handler = logging.getLogger("hf_ksent"), _Notices(messages)
    logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class Job:
    def __init__(self) -> None:
        self.notices: list[str] = []
        self.texts_read = 0
        self.farewell: str | None = None  # once it is cancelled: what to tell the user

    @contextmanager
    def running(self, work: Callable[[], Any]) -> Iterator[Future[Any]]:
        """Leaving the block stops the work at its next batch of texts, and waits for that."""
        with ThreadPoolExecutor(1) as pool:
            try:
                yield pool.submit(noticing(self.notices)(work))
            finally:
                self.farewell = self.farewell or ""

    def watch(self, model: Any) -> Any:
        """`model`, a classifier or an analyzer, counting what it reads and stopping when the job is cancelled."""
        return _Watched(model, self)


class _Watched:
    def __init__(self, model: Any, job: Job) -> None:
        self._model, self._job = model, job

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._model, name)

        def watched(texts: Sequence[str], **options: Any) -> Any:
            if self._job.farewell is not None:
                raise Cancelled
            answers = attribute(texts, **options)
            self._job.texts_read += len(answers)
            return answers

        return watched if name in ("results", "analyze", "explain") else attribute
