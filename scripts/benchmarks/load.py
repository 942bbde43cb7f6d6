"""A load generator that is lean enough to share a machine with the server: one request at a time on each connection."""

import asyncio
import json
import re
import time
from itertools import cycle, islice
from typing import Any, NamedTuple

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Load(NamedTuple):
    seconds: float
    latencies: list[float]
    errors: int  # answers other than 200


def _request(body: Any) -> bytes:
    content = json.dumps(body, ensure_ascii=False).encode()
    head = b"POST /predict HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    return b"%sContent-Length: %d\r\n\r\n%s" % (head, len(content), content)


def send(port: int, bodies: list[Any], count: int, connections: int) -> Load:
    """POST `count` of the bodies to /predict on the loopback address, starting over when they run out."""
    requests, latencies, statuses = islice(cycle(list(map(_request, bodies))), count), [], []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            started = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(_LENGTH.search(head)[1]))
            latencies.append(time.perf_counter() - started)
            statuses.append(head.startswith(b"HTTP/1.1 200"))
        writer.close()

    async def clients() -> None:
        await asyncio.gather(*(client() for _ in range(connections)))

    started = time.perf_counter()
    asyncio.run(clients())
    return Load(time.perf_counter() - started, latencies, statuses.count(False))
