"""Running the requests that wait together as one batch."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

MOST_TEXTS, MOST_CHARACTERS = 4096, 200_000  # a batch stops growing here, so that the next does not wait long


class Batcher:
    """`work` maps texts to something that can be sliced by text, on a thread of its own.

    There is no timer: a lone request starts at once, and those that come while it runs make the next batch.
    """

    def __init__(self, work: Callable[[list[str]], Any], on_batch: Callable[[int], None]) -> None:
        self._work, self._on_batch = work, on_batch
        self._thread = ThreadPoolExecutor(1)
        self._waiting: deque[tuple[list[str], asyncio.Future]] = deque()
        self._running: asyncio.Task | None = None

    async def submit(self, texts: list[str]) -> Any:
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, answer))
        self._running = self._running or asyncio.create_task(self._drain())
        return await answer

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._run_batch()
        finally:
            self._running = None

    async def _run_batch(self) -> None:
        texts: list[str] = []
        answers, characters = {}, 0
        while self._waiting and len(texts) < MOST_TEXTS and characters < MOST_CHARACTERS:
            own, answer = self._waiting.popleft()
            answers[answer] = slice(len(texts), len(texts) + len(own))
            texts += own
            characters += sum(map(len, own))
        self._on_batch(len(texts))
        outcome = asyncio.get_running_loop().run_in_executor(self._thread, self._work, texts)
        await asyncio.wait([outcome])
        error = outcome.exception()
        for answer, rows in answers.items():
            if answer.cancelled():
                continue
            if error:
                answer.set_exception(error)
            else:
                answer.set_result(outcome.result()[rows])
