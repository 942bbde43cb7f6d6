"""Raw text to label: accuracy, speed, latency, start-up time, memory and size."""

import hashlib
import json
import statistics
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import hf_ksent
from benchmarks import rivals
from benchmarks.measuring import Row, Tables, in_fresh_process, peak_megabytes, progress, timed, timed_passes
from hf_ksent.core.files import cache_folder, staged
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.nsmc import load_nsmc
from hf_ksent.runtime.locating import MODEL_FILES, model_folder

TITLE = "Raw text to label"
FASTTEXT, SVM, ELECTRA = "fastText", "character n-gram SVM", "ELECTRA-small shape"
LATENCY_TEXTS = 100


class Contender(NamedTuple):
    name: str
    runtime: str
    open: Callable[[], rivals.Predict]
    files: list[Path]
    rows: int


def _open_ours(model: str, backend: str) -> rivals.Predict:
    classifier = hf_ksent.load(model, backend)
    return lambda texts: [answer["label"] for answer in classifier.predict(texts)]


def _export(model: str) -> str:
    """Fill the cache, so that start-up is that of every run but the first. Returns the export's precision."""
    return hf_ksent.load(model, "onnx")._backend.precision


def _measure(open_model: Callable[[], rivals.Predict], texts: list[str]) -> tuple[list[str], Row]:
    predict, opening = timed(open_model)
    _, first = timed(lambda: predict(texts[:1]))
    labels, seconds = timed_passes(lambda: predict(texts))
    latency = statistics.median(timed(partial(predict, [text]))[1] for text in texts[:LATENCY_TEXTS])
    return labels, {
        "Texts/s": len(texts) / seconds,
        "One text (ms)": 1000 * latency,
        "Start-up (s)": opening + first,
        "Peak memory (MB)": peak_megabytes(),
    }


def prepared_rival(prepare: Callable[[Examples, Path], None], train: Examples) -> Path:
    """A rival's folder in the cache, made again whenever the training data or its code changes."""
    content = json.dumps([train.texts, train.targets.tolist()]).encode() + Path(rivals.__file__).read_bytes()
    name = prepare.__name__.removeprefix("prepare_")
    folder = cache_folder("benchmark") / f"{name}-{hashlib.sha256(content).hexdigest()[:16]}"
    if not folder.is_dir():
        progress(f"Preparing {name}, once")
        with staged(folder) as draft:
            draft.mkdir()
            in_fresh_process(prepare, train, draft)
    return folder


def _contenders(options: Namespace) -> Iterator[Contender]:
    for model in options.models:
        folder = model_folder(model)
        files = [folder / name for name in MODEL_FILES]
        slow = json.loads((folder / "config.json").read_bytes())["model_type"] == "ksent-elmo-bigru"
        rows = min(options.slow_rows, options.rows) if slow else options.rows
        runtime = f"ONNX {in_fresh_process(_export, model)}"
        yield Contender(Path(model).name, "torch fp32", partial(_open_ours, model, "torch"), files, rows)
        yield Contender(Path(model).name, runtime, partial(_open_ours, model, "onnx"), files, options.rows)

    train = load_nsmc(options.data, "train")
    train = train.take(range(min(options.train_rows, len(train))))
    folder = prepared_rival(rivals.prepare_fasttext, train)
    yield Contender(FASTTEXT, "C++", partial(rivals.open_fasttext, folder), [folder / "model.bin"], options.rows)
    folder = prepared_rival(rivals.prepare_svm, train)
    yield Contender(SVM, "scikit-learn", partial(rivals.open_svm, folder), [folder / "model.pickle"], options.rows)
    folder = prepared_rival(rivals.prepare_electra, train)
    for runtime, opener, file in [
        ("torch fp32", rivals.open_electra_fp32, "model.safetensors"),
        ("ONNX int8", rivals.open_electra_int8, "int8.onnx"),
    ]:
        yield Contender(ELECTRA, runtime, partial(opener, folder), [folder / file], options.electra_rows)


def _compare_backends(torch_row: Row, onnx_row: Row, torch_right: np.ndarray, onnx_right: np.ndarray) -> Row:
    onnx_right = onnx_right[: len(torch_right)]
    return {
        "Model": torch_row["Model"],
        "Runtime": onnx_row["Runtime"],
        "Texts": len(torch_right),
        "torch (%)": 100 * torch_right.mean(),
        "ONNX (%)": 100 * onnx_right.mean(),
        "Cost (points)": 100 * (torch_right.mean() - onnx_right.mean()),
        "Changed answers": int((torch_right != onnx_right).sum()),
    }


def run(options: Namespace) -> Tables:
    test = load_nsmc(options.data, options.split)
    gold = np.array(test.labels)[test.targets]
    rows, right = [], []
    for contender in _contenders(options):
        progress(f"{contender.name} on {contender.runtime}")
        labels, figures = in_fresh_process(_measure, contender.open, test.texts[: contender.rows])
        right.append(np.array(labels) == gold[: len(labels)])
        rows.append(
            {
                "Model": contender.name,
                "Runtime": contender.runtime,
                "Texts": len(labels),
                "Accuracy (%)": None if contender.name == ELECTRA else 100 * right[-1].mean(),  # random weights
                "Size (MB)": sum(path.stat().st_size for path in contender.files) / 1e6,
                **figures,
            }
        )
    for heading, name in [("× fastText", FASTTEXT), ("× ELECTRA fp32", ELECTRA)]:
        reference = next(row["Texts/s"] for row in rows if row["Model"] == name)
        for row in rows:
            row[heading] = row["Texts/s"] / reference
    pairs = [slice(2 * index, 2 * index + 2) for index in range(len(options.models))]
    return {TITLE: rows, "ONNX against torch": [_compare_backends(*rows[pair], *right[pair]) for pair in pairs]}
