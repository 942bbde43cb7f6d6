"""The default explanation against Captum's integrated gradients, and each method's memory on the longest text."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

import hf_ksent
from benchmarks.measuring import (
    Row,
    Tables,
    in_fresh_process,
    peak_megabytes,
    progress,
    reset_peak,
    timed,
    timed_passes,
)
from hf_ksent.core.errors import require
from hf_ksent.corpora.nsmc import load_nsmc
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.runtime.locating import model_folder

COMPARED = ("ksent-textcnn", "ksent-bilstm")  # model types
CAPTUM_STEPS = 50
CAPTUM_TEXTS = 8  # a batch, which Captum repeats for each step

Spans = list[dict[str, Any]]


def _captum_spans(classifier: Classifier, texts: list[str]) -> list[Spans]:
    """From a baseline of zeros, for the predicted label's margin, summed over each word: the task that ours is set."""
    import torch
    from torch.nn.utils.rnn import pad_sequence

    from hf_ksent.explaining.spans import NO_SPAN, read_texts

    network = classifier.model

    def margins(*inputs: torch.Tensor) -> torch.Tensor:
        logits = network.classify(*inputs)
        return logits - logits.flip(-1)

    method = require("captum.attr", "benchmark").IntegratedGradients(margins)
    readings = read_texts(classifier.tokenizer, texts, "word")
    order = sorted(range(len(texts)), key=lambda row: len(readings[row].input_ids))
    spans: list[Spans] = [[] for _ in texts]
    for first in range(0, len(order), CAPTUM_TEXTS):
        rows = order[first : first + CAPTUM_TEXTS]
        input_ids = pad_sequence([torch.tensor(readings[row].input_ids) for row in rows], batch_first=True)
        rest = (input_ids, input_ids != network.config.pad_token_id)
        with torch.no_grad():
            embeddings = network.embed(input_ids)
            labels = margins(embeddings, *rest).argmax(-1)
        weights = method.attribute(embeddings, target=labels, additional_forward_args=rest, n_steps=CAPTUM_STEPS)
        for row, token_weights in zip(rows, weights.sum(-1).tolist(), strict=True):
            spans[row] = [{"start": start, "end": end, "weight": 0.0} for start, end in readings[row].spans]
            for owner, weight in zip(readings[row].owners, token_weights, strict=False):  # less the padding
                if owner != NO_SPAN:
                    spans[row][owner]["weight"] += weight
    return spans


def _flips(classifier: Classifier, texts: list[str], spans: list[Spans]) -> float:
    """The percentage of answers that change without their three heaviest words."""
    from hf_ksent.evaluation.faithfulness import FLIP_DELETIONS, delete_spans

    heaviest = [sorted(words, key=lambda word: -word["weight"])[:FLIP_DELETIONS] for words in spans]
    before, after = (classifier.logits(rows).argmax(1) for rows in (texts, map(delete_spans, texts, heaviest)))
    return 100 * float(np.mean(before != after))


def _against_captum(model: str, reviews: list[str], rows: int) -> Row:
    from hf_ksent.evaluation.faithfulness import LONG_TEXT_WORDS

    texts = [text for text in reviews if len(text.split()) >= LONG_TEXT_WORDS][:rows]
    classifier = hf_ksent.load(model)
    classifier.explain(texts[:1]), _captum_spans(classifier, texts[:1])  # neither is timed on its imports
    ours, our_seconds = timed_passes(lambda: classifier.explain(texts))
    theirs, their_seconds = timed_passes(lambda: _captum_spans(classifier, texts))
    return {
        "Model": Path(model).name,
        "Method": ours[0]["method"],
        "Texts": len(texts),
        "Texts/s": len(texts) / our_seconds,
        "Captum texts/s": len(texts) / their_seconds,
        "× Captum": their_seconds / our_seconds,
        "Top-three flips (%)": _flips(classifier, texts, [explanation["spans"] for explanation in ours]),
        "Captum flips (%)": _flips(classifier, texts, theirs),
    }


def _longest_text(model: str, reviews: list[str]) -> list[Row]:
    from hf_ksent.explaining.explanations import available_methods

    classifier = hf_ksent.load(model)
    text = " ".join(reviews[: classifier.max_length])  # more than the model reads
    rows = []
    for method in available_methods(classifier.model):
        reset_peak()
        _, seconds = timed(lambda method=method: classifier.explain([text], method=method))  # type: ignore[misc]
        figures = {"Tokens": classifier.max_length, "Seconds": seconds, "Peak memory (MB)": peak_megabytes()}
        rows.append({"Model": Path(model).name, "Method": method, **figures})
    return rows


def against_captum(options: Namespace) -> Tables:
    reviews, rows = load_nsmc(options.data, options.split).texts, []
    for model in options.models:
        if json.loads((model_folder(model) / "config.json").read_bytes())["model_type"] in COMPARED:
            progress(f"Explaining with {model} and with Captum")
            rows.append(in_fresh_process(_against_captum, model, reviews, options.explain_rows))
    return {f"The default explanation against Captum's integrated gradients ({CAPTUM_STEPS} steps)": rows}


def longest_text(options: Namespace) -> Tables:
    reviews, rows = load_nsmc(options.data, options.split).texts, []
    for model in options.models:
        progress(f"Explaining the longest text with {model}")
        rows += in_fresh_process(_longest_text, model, reviews)
    return {"Explaining the longest text": rows}
