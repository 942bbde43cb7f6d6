"""ksent-reviews and `analyze` against the default model, on the same reviews."""

import statistics
from argparse import Namespace
from functools import partial

import hf_ksent
from benchmarks.measuring import Row, Tables, in_fresh_process, progress, timed
from hf_ksent.core.bundled import DEFAULT_MODEL, REVIEW_MODEL
from hf_ksent.corpora.nsmc import load_nsmc
from hf_ksent.corpora.written_reviews import tagged_reviews

TURNS = 3


def _speeds(name: str, texts: list[str]) -> Row:
    jobs = {model: hf_ksent.load(model, "onnx").predict for model in (DEFAULT_MODEL, REVIEW_MODEL)}
    jobs["analyze"] = hf_ksent.analyze
    turns = [[timed(partial(job, texts))[1] for job in jobs.values()] for _ in range(TURNS)]
    seconds = [statistics.median(own) for own in zip(*turns, strict=True)]
    speeds = {f"{job} (texts/s)": len(texts) / own for job, own in zip(jobs, seconds, strict=True)}
    return {"Reviews": name, **speeds, "analyze, × the first's time": seconds[-1] / seconds[0]}


def run(options: Namespace) -> Tables:
    sets = {
        "NSMC": load_nsmc(options.data, options.split).texts,
        "written-reviews": [review.text for review in tagged_reviews("reviews")],
    }
    progress("Analysing reviews")
    return {"Opinions": [in_fresh_process(_speeds, name, texts[: options.rows]) for name, texts in sets.items()]}
