"""Writes `saved/`: what the first release (commit 8ee7496) offers and stores. Run it only on that commit's code:

    git worktree add ../release 8ee7496
    PYTHONPATH=../release/src:tests python tests/release/record.py

A failing test in this folder is a broken promise: mend the code, never the record.
"""

import csv
import importlib
import inspect
import itertools
import json
import os
import shutil
import tarfile
from pathlib import Path

import torch
import typer
import yaml
from hf_ksent.training.vector_files import read_vectors
from release_support import choices
from transformers import AutoModel, AutoTokenizer

import hf_ksent
from hf_ksent.cli import app
from hf_ksent.tokenization.vocabularies import train_tokenizer
from hf_ksent.training.recipe import load_recipe, recipe_names

SAVED = Path(__file__).resolve().parent / "saved"
TEXTS = ["영화가 정말 재밌어요", "배우가 좋았다 결말이 너무 지루하다", "Wow 최고!! ㅋㅋ [PAD] 😀", "음"]
FUNCTIONS = [
    "hf_ksent:load",
    "hf_ksent:pretrained_path",
    "hf_ksent.evaluation.measuring:evaluate_model",
    "hf_ksent.evaluation.other_domains:kote_polarity",
    "hf_ksent.evaluation.other_domains:joined_reviews",
    "hf_ksent.reporting.demo:serve",
]
METHODS = ["predict", "scores", "logits", "explain"]
KINDS = ["bpe", "word", "prefix", "syllable", "jamo", "morpheme", "english-alphabet", "korean-alphabet"]
RNN = {"embedding_size": 4, "hidden_size": 3}
RECIPES = {
    "textcnn": {
        "model": {"embedding_size": 6, "filters": 4, "mean_pooling": True, "hidden_sizes": [6], "max_norm": 3},
        "training": {"storage": "fp16"},
    },
    "charcnn": {
        "tokenizer": {"kind": "syllable"},
        "model": {
            **{"embedding_size": 6, "filters": 6, "kernel_sizes": [3, 3], "pool_sizes": [2, 1], "hidden_sizes": [8]},
            **{"input_length": None, "init_std": None},
        },
    },
    "bilstm": {"model": RNN},
    "bilm": {"model": {"hidden_size": 4, "lstm_size": 4, "filters": [1, 1, 2], "byte_embedding_size": 2}},
    "elmo-bigru": {
        "bilm": "../models/bilm",
        "model": {**RNN, "bigrams": "rnn", "trigrams": "cnn", "ngram_buckets": 53, "ngram_embedding_size": 2},
    },
}


def write_json(name, value):
    lines = [f"{json.dumps(key)}: {json.dumps(entry, ensure_ascii=False)}" for key, entry in value.items()]
    Path(name).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def ksent(line):
    app(line.split(), standalone_mode=False)


def write_reviews():
    verdicts = {"negative": ["지루하다", "별로예요"], "positive": ["재밌어요", "좋았다"]}
    starts = itertools.product(["영화가", "배우가", "음악이", "결말이", "배송이"], ["정말", "너무", "조금"])
    rows = [(" ".join([*start, end]), label) for start in starts for label, ends in verdicts.items() for end in ends]
    with Path("reviews.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("text", "label"), *rows])
    return [text for text, _ in rows]


def parameters(function):
    """Each one's name, kind, and default if that is a plain value."""
    return [
        {"name": p.name, "kind": p.kind.name}
        | ({"default": p.default} if isinstance(p.default, str | int | None) else {})
        for p in inspect.signature(function).parameters.values()
    ]


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def record_surface():
    found = {name: getattr(importlib.import_module(name.split(":")[0]), name.split(":")[1]) for name in FUNCTIONS}
    found |= {name: getattr(hf_ksent.load(), name) for name in METHODS}
    write_json("signatures.json", {name: parameters(function) for name, function in found.items()})
    options = {
        name: [
            {
                "flags": [*p.opts, *p.secondary_opts] if p.param_type_name == "option" else [],
                "required": p.required,
                "switch": getattr(p, "is_flag", False),
                "many": p.multiple or p.nargs == -1,
                "choices": choices(p.type_descriptor.annotation),
            }
            for p in command.params
        ]
        for name, command in commands(typer.main.get_command(app))
    }
    write_json("commands.json", options)
    Path("recipe_names.txt").write_text("\n".join(recipe_names()) + "\n")
    changes = ["vectors.epochs=1", "distill.teacher=../models/bilstm", "training.keep_start=0.5", "training.epochs=1"]
    changes += ["training.degrees=true", "training.balance=0", "training.adversarial=0.1", "training.min_steps=0"]
    every_key = load_recipe("fine-tune", ["init=../models/textcnn", *changes]).model_dump()
    Path("recipes/every-key.yaml").write_text(yaml.safe_dump(every_key))


def record_models():
    results, defaults = {}, {}
    for name, recipe in RECIPES.items():
        training = {"epochs": 8, "batch_size": 16, "learning_rate": 0.03, "calibration": "none", "select_by": "loss"}
        recipe = {"architecture": name, **recipe, "training": training | recipe.get("training", {})}
        Path(f"recipes/{name}.yaml").write_text(yaml.safe_dump(recipe))
        ksent(f"train recipes/{name}.yaml --data reviews.csv --output models/{name}")
        encoder, tokenizer = (auto.from_pretrained(f"models/{name}") for auto in (AutoModel, AutoTokenizer))
        config = type(encoder.config)
        inherited = config.__mro__[2]().to_dict()
        defaults[config.model_type] = {key: value for key, value in config().to_dict().items() if key not in inherited}
        with torch.no_grad():
            states = encoder(**tokenizer(TEXTS[0], return_tensors="pt")).last_hidden_state
        results[name] = {"texts": TEXTS, "states": states[0].tolist()}
        if name != "bilm":
            classifier = hf_ksent.load(f"models/{name}")
            results[name] |= {"scores": classifier.scores(TEXTS).tolist(), "answers": classifier.predict(TEXTS)}
            methods = ["lrp", "integrated-gradients", "occlusion", "sensitivity"]
            methods += ["attention"] * encoder.has_attention
            results[name]["explanations"] = [classifier.explain(TEXTS[1], method)[0] for method in methods]
    ksent("evaluate models/textcnn --data reviews.csv --robustness --save")
    write_json("models.json", results)
    write_json("config_defaults.json", defaults)


def pack_code():
    with tarfile.open("remote_code.tar.xz", "w:xz") as archive:  # packed, so that no tool reformats it
        for file in sorted(Path().glob("*/*/*.py")):
            entry = tarfile.TarInfo(file.as_posix())  # with no owner or time
            entry.size = file.stat().st_size
            with file.open("rb") as content:
                archive.addfile(entry, content)
            file.unlink()


def record_tokenizers(texts):
    results = {}
    for kind in KINDS:
        tokenizer = train_tokenizer(texts, kind, vocab_size=50)
        tokenizer.save_pretrained(f"tokenizers/{kind}")
        results[kind] = {"texts": TEXTS, "encoded": dict(tokenizer(TEXTS, return_offsets_mapping=True))}
    write_json("tokenizers.json", results)


def record_vectors():
    results = {}
    for name in ("words.vec", "words.bin", "words.vec.gz", "words.bin.gz"):
        ksent(f"vectors train --data reviews.csv --output vectors/{name} --size 6")
        results[name] = read_vectors(f"vectors/{name}").nearest("영화가", 3)
    write_json("vectors.json", results)


if __name__ == "__main__":
    shutil.rmtree(SAVED, ignore_errors=True)
    for folder in ("recipes", "vectors"):
        (SAVED / folder).mkdir(parents=True)
    os.chdir(SAVED)
    record_tokenizers(write_reviews())
    record_vectors()
    record_models()
    record_surface()
    pack_code()
