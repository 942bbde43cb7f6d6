"""Tiny models and our own model-written, model-labelled reviews, for every test."""

import itertools
import random

import torch

from hf_ksent.modeling.linear_path import ngram_hashes
from hf_ksent.registration import ARCHITECTURES
from hf_ksent.tokenization.vocabularies import train_tokenizer

SUBJECTS = ["영화가", "배우가", "음악이", "결말이", "연출이", "배송이", "화면이", "이야기가"]
ADVERBS = ["정말", "너무", "조금", "아주", "생각보다"]
VERDICTS = {0: ["지루하다", "별로예요", "최악이다", "아쉽네요"], 1: ["재밌어요", "좋았다", "최고예요", "훌륭하네요"]}
REVIEWS = [
    (f"{subject} {adverb} {verdict}", label)
    for label, verdicts in VERDICTS.items()
    for subject, adverb, verdict in itertools.product(SUBJECTS, ADVERBS, verdicts)
]
random.Random(0).shuffle(REVIEWS)
TEXTS = [text for text, _ in REVIEWS]

_CNN = {"embedding_size": 12, "filters": 6}
_CHARS = {"filters": 8, "kernel_sizes": [3, 3], "pool_sizes": [2, 1], "hidden_sizes": [12, 8]}
_RNN = {"embedding_size": 12, "hidden_size": 6}
_NGRAMS = {**_RNN, "ngram_buckets": 211, "ngram_embedding_size": 6}
BILM = {"hidden_size": 8, "lstm_size": 8, "filters": [2, 3, 3], "byte_embedding_size": 4}
_PAPER_BILM = {**BILM, "lstm_size": 12, "token_table": False}

# name: (architecture, tokenizer kind, config). A new architecture is one more row.
VARIANTS = {
    "textcnn": ("textcnn", "bpe", {**_CNN, "mean_pooling": True}),
    "textcnn-static": ("textcnn", "word", {**_CNN, "variant": "static", "max_norm": 3}),
    "textcnn-multichannel": ("textcnn", "prefix", {**_CNN, "variant": "multichannel", "hidden_sizes": [10]}),
    "textcnn-linear-path": ("textcnn", "bpe", {**_CNN, "linear_features": 300}),
    "charcnn": ("charcnn", "syllable", {**_CHARS, "embedding_size": 8, "input_length": None, "init_std": None}),
    "charcnn-one-hot": ("charcnn", "korean-alphabet", {**_CHARS, "input_length": 40, "init_std": 0.3}),
    "bilstm": ("bilstm", "bpe", _RNN),
    "bilstm-last-state": ("bilstm", "jamo", {**_RNN, "attention": False}),
    "bilstm-linear-path": ("bilstm", "syllable", {**_RNN, "linear_features": 300}),
    "elmo-bigru": ("elmo-bigru", "bpe", {**_RNN, "bilm": BILM}),
    "elmo-frozen-bigrams": (
        "elmo-bigru",
        "bpe",
        {**_NGRAMS, "bilm": _PAPER_BILM, "freeze_bilm": True, "bigrams": "rnn"},
    ),
    "model1-ngrams": ("elmo-bigru", "word", {**_NGRAMS, "variant": "model1", "bigrams": "cnn", "trigrams": "rnn"}),
}


def tiny_model(variant, **config):
    """An untrained classifier in eval mode, with its tokenizer."""
    architecture, kind, settings = VARIANTS[variant]
    tokenizer = train_tokenizer(TEXTS, kind, vocab_size=90)
    if "num_labels" not in config:
        config = {"id2label": {0: "negative", 1: "positive"}, **config}
        config["label2id"] = {label: index for index, label in config["id2label"].items()}
    classes = ARCHITECTURES[architecture]
    torch.manual_seed(0)
    model = classes.classifier(classes.config(vocab_size=len(tokenizer), **{**settings, **config}))
    model.set_vocabulary(tokenizer.tokens_by_id()).eval()
    if (path := model.linear_path) is not None:
        codes, _ = path.syllables(*tokenizer(TEXTS[:8], padding=True, return_tensors="pt").values())
        by_slot = {hash_ % path.slot_count: hash_ for hash_ in ngram_hashes(codes).flatten().tolist() if hash_}
        hashes = torch.tensor(list(by_slot.values())[: model.config.linear_features])
        path.fill(hashes, 1 + torch.rand(len(hashes)), 0.1 * torch.randn(len(hashes), model.config.num_labels))
    return model, tokenizer


def fit(model, tokenizer, reviews=REVIEWS, steps=40):
    """Teach a tiny model the reviews, in well under a second."""
    batch = tokenizer([text for text, _ in reviews], padding=True, return_tensors="pt")
    labels = torch.tensor([label for _, label in reviews])
    optimizer = torch.optim.Adam([p for p in model.parameters() if p.requires_grad], lr=0.02)
    for _ in range(steps):
        optimizer.zero_grad()
        model(**batch, labels=labels).loss.backward()
        optimizer.step()
    return model


def save(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
