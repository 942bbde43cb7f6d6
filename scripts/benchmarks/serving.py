"""`ksent serve` under load, beside a FastAPI route that calls transformers' pipeline on the same model."""

import socket
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

import hf_ksent
from benchmarks.load import Load, send
from benchmarks.measuring import Row, Tables, progress, timed_passes
from hf_ksent.corpora.nsmc import load_nsmc
from hf_ksent.runtime.locating import model_folder

CONNECTIONS, BATCH, SOAK_STEPS = 32, 256, 4
OURS = """
import sys
from hf_ksent.cli import main
main(["serve", "--model", sys.argv[1], "--port", sys.argv[2]])
"""
# `async`, so that the calls take turns: on FastAPI's thread pool they contend, and are slower.
PLAIN = """
import sys, fastapi, hf_ksent, pydantic, transformers, uvicorn
app, classify = fastapi.FastAPI(), transformers.pipeline("text-classification", model=sys.argv[1])
class Body(pydantic.BaseModel):
    inputs: str
@app.post("/predict")
async def predict(body: Body):
    return classify(body.inputs)
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), log_level="warning")
"""


@contextmanager
def _server(code: str, model: str) -> Iterator[tuple[int, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, "-c", code, str(model_folder(model)), str(port)]) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            send(port, [{"inputs": "준비"}], 200, CONNECTIONS)
            yield port, psutil.Process(server.pid)
        finally:
            server.terminate()


def _row(server: str, port: int, bodies: list[Any], count: int, connections: int, texts: int = 1) -> Row:
    progress(f"{server}: {texts} text(s) a request on {connections} connection(s)")
    load = send(port, bodies, count, connections)
    percentiles = statistics.quantiles(load.latencies, n=100, method="inclusive")
    return {
        "Server": server,
        "Texts a request": texts,
        "Connections": connections,
        "Requests/s": count / load.seconds,
        "Texts/s": texts * count / load.seconds,
        "p50 (ms)": 1000 * percentiles[49],
        "p99 (ms)": 1000 * percentiles[98],
        "Errors": load.errors,
    }


def run(options: Namespace) -> Tables:
    model, texts = options.models[0], list(filter(None, load_nsmc(options.data, options.split).texts))[: options.rows]
    singles, count = [{"inputs": text} for text in texts], max(options.requests // 10, 100)
    batches = [
        {"inputs": [[text] for text in texts[at : at + BATCH]]} for at in range(0, len(texts) - BATCH + 1, BATCH)
    ]
    classifier = hf_ksent.load(model, "onnx")
    with _server(PLAIN, model) as (port, _):
        rows = [_row("FastAPI and pipeline", port, singles, count // 5, CONNECTIONS)]
    with _server(OURS, model) as (port, _):
        rows += [_row("ksent serve", port, singles, *sizes) for sizes in ((count, CONNECTIONS), (count // 5, 1))]
        before = timed_passes(lambda: classifier.predict(texts))[1]
        rows += [_row("ksent serve", port, batches, count // 20, clients, BATCH) for clients in (CONNECTIONS, 1)]
        list_speed = 2 * len(texts) / (before + timed_passes(lambda: classifier.predict(texts))[1])
    for row in rows:
        row["× the first row"] = row["Texts/s"] / rows[0]["Texts/s"]
        row["Share of predict (%)"] = 100 * row["Texts/s"] / list_speed
    return {"An HTTP server": rows}


def soak(options: Namespace) -> Tables:
    bodies = [{"inputs": text} for text in load_nsmc(options.data, options.split).texts if text]
    rows, step = [], options.requests // SOAK_STEPS
    with _server(OURS, options.models[0]) as (port, server):
        load = Load(0, [], 0)
        for done in range(0, step * SOAK_STEPS + 1, step):
            if done:
                progress(f"Up to {done:,} requests")
                load = send(port, bodies, step, CONNECTIONS)
            rows.append({"Requests": done, "Errors": load.errors, "Memory (MB)": server.memory_info().rss / 1e6})
    return {"One server over many requests": rows}
