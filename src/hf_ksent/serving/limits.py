"""What one worker takes on. Past a limit it refuses at once, and holds nothing of the request."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request

from hf_ksent.serving.protocol import Refusal

SMALL_BODY = 64_000  # bytes. These never wait for memory, so large uploads cannot shut them out


@dataclass(frozen=True)
class Limits:
    """By the names that /info gives them, which are TEI's where it has one."""

    payload_limit: int = 2_000_000  # bytes of one body
    max_held_bytes: int = 64_000_000  # of all the large bodies that are being read or answered
    max_client_batch_size: int = 1024  # texts in a request
    max_concurrent_requests: int = 512  # read, and not yet answered
    max_explained_texts: int = 32
    max_explain_requests: int = 16
    body_timeout_seconds: float = 30


class Places:
    """So many requests at once."""

    def __init__(self, limit: int) -> None:
        self.limit, self.taken = limit, 0

    def check(self) -> None:
        if self.taken >= self.limit:
            raise Refusal(429, f"Model is overloaded: {self.limit} requests are waiting", "Overloaded")

    @contextmanager
    def take(self) -> Iterator[None]:
        self.check()
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


class Bodies:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.held = limits, 0

    def _check(self, size: int, more: int) -> None:
        if size > self.limits.payload_limit:
            raise Refusal(413, f"The body is larger than {self.limits.payload_limit} bytes")
        if size > SMALL_BODY and self.held + more > self.limits.max_held_bytes:
            raise Refusal(429, "Model is overloaded: too many large requests are waiting", "Overloaded")

    async def read(self, request: Request, body: bytearray) -> None:
        """Into `body`, which counts as held until it is released."""
        declared = request.headers.get("content-length", "")
        if declared.isdecimal():
            self._check(int(declared), int(declared))
        try:
            async with asyncio.timeout(self.limits.body_timeout_seconds):
                async for piece in request.stream():
                    self._check(len(body) + len(piece), len(piece))
                    body += piece
                    self.held += len(piece)
        except (TimeoutError, ClientDisconnect) as error:
            raise Refusal(408, f"The body did not arrive within {self.limits.body_timeout_seconds:g} s") from error

    def release(self, body: bytearray) -> None:
        self.held -= len(body)
