"""The first model's start-up from the command line, and its speed on ONNX in turns with fastText."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import hf_ksent
from benchmarks import rivals
from benchmarks.measuring import Row, Tables, in_fresh_process, progress, timed
from benchmarks.throughput import prepared_rival
from hf_ksent.corpora.nsmc import load_nsmc

TURNS, SINGLE_TEXTS = 7, 300
COMMAND = """
import sys
from hf_ksent.cli import main
try:
    main(["predict", "정말 재밌어요", "--model", sys.argv[1]])
finally:
    print("torch" in sys.modules)
"""


def _start_once(model: str) -> tuple[float, float, bool]:
    """Seconds, peak megabytes, and whether torch was imported."""
    with tempfile.TemporaryDirectory() as cache:
        started = time.perf_counter()
        environment = os.environ | {"KSENT_CACHE": cache}
        with subprocess.Popen([sys.executable, "-c", COMMAND, model], env=environment, stdout=subprocess.PIPE) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise RuntimeError("ksent predict failed")
    megabytes = usage.ru_maxrss * (1024 if sys.platform == "linux" else 1) / 1e6
    return time.perf_counter() - started, megabytes, output.split()[-1] == b"True"


def _start_up(model: str) -> Row:
    seconds, megabytes, torch = zip(*(_start_once(model) for _ in range(TURNS)), strict=True)
    return {"Seconds": statistics.median(seconds), "Peak memory (MB)": max(megabytes), "Imports torch": str(any(torch))}


def _on_threads(threads: int, predict: Callable, texts: list[str]) -> None:
    os.environ["OMP_NUM_THREADS"] = str(threads)
    predict(texts)


def _speeds(model: str, fasttext: Path, texts: list[str]) -> list[Row]:
    """Taking turns lets a busy moment of the machine fall on both."""
    ours, theirs = hf_ksent.load(model, "onnx").predict, rivals.open_fasttext(fasttext)
    contenders = [("fastText", 1, theirs), (Path(model).name, 1, ours), (Path(model).name, 2, ours)]
    seconds, singles = ([[] for _ in contenders] for _ in range(2))
    for turn in range(TURNS):
        for index, (_, threads, predict) in enumerate(contenders):
            seconds[index].append(timed(partial(_on_threads, threads, predict, texts))[1])
            some = texts[turn * SINGLE_TEXTS : (turn + 1) * SINGLE_TEXTS]
            singles[index] += [timed(partial(predict, [text]))[1] for text in some]
    speeds = [len(texts) / statistics.median(passes) for passes in seconds]
    latencies = list(map(statistics.median, singles))
    return [
        {
            "Model": name,
            "Threads": threads,
            "Texts/s": speed,
            "× the row above": speed / above if above else None,
            "One text (µs)": 1e6 * latency,
            "× fastText's time": latency / latencies[0],
        }
        for (name, threads, _), speed, above, latency in zip(contenders, speeds, [0, *speeds], latencies, strict=False)
    ]


def run(options: Namespace) -> Tables:
    model = options.models[0]
    progress("Starting ksent predict")
    start_up = in_fresh_process(_start_up, model)  # a child's peak memory starts at its parent's
    train = load_nsmc(options.data, "train")
    fasttext = prepared_rival(rivals.prepare_fasttext, train.take(range(min(options.train_rows, len(train)))))
    progress("Taking turns with fastText")
    speeds = in_fresh_process(_speeds, model, fasttext, load_nsmc(options.data, options.split).texts[: options.rows])
    return {"ksent predict on one text: the whole process, with an empty cache": [start_up], "Beside fastText": speeds}
