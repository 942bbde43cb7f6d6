"""What users would pick instead. Each `prepare_` trains or builds one into a file; each `open_` returns its predict."""

import pickle
from collections.abc import Callable
from pathlib import Path

import numpy as np

from hf_ksent.core.errors import require
from hf_ksent.core.labels import POLARITY
from hf_ksent.corpora.examples import Examples

Predict = Callable[[list[str]], list[str]]

ELECTRA_SMALL = {
    "vocab_size": 35_000,
    "num_hidden_layers": 12,
    "hidden_size": 256,
    "embedding_size": 128,
    "num_attention_heads": 4,
    "intermediate_size": 1024,
    "max_position_embeddings": 512,
}
ELECTRA_TOKEN_BUDGET = 1024


def prepare_fasttext(train: Examples, folder: Path) -> None:
    rows = zip(train.targets, train.texts, strict=True)
    lines = folder / "train.txt"
    lines.write_text("".join(f"__label__{train.labels[y]} {' '.join(text.split())}\n" for y, text in rows), "utf-8")
    fasttext = require("fasttext", "benchmark")
    model = fasttext.train_supervised(str(lines), dim=50, wordNgrams=2, minn=1, maxn=4, thread=1, verbose=0)
    model.save_model(str(folder / "model.bin"))
    lines.unlink()


def open_fasttext(folder: Path) -> Predict:
    model = require("fasttext", "benchmark").load_model(str(folder / "model.bin"))

    def predict(texts: list[str]) -> list[str]:
        labels, _ = model.predict([text.replace("\n", " ") for text in texts])
        return [best.removeprefix("__label__") for (best,) in labels]

    return predict


def prepare_svm(train: Examples, folder: Path) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    from hf_ksent.evaluation.baselines import SVM_COST

    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(1, 4), min_df=2, sublinear_tf=True, dtype=np.float32)
    model = make_pipeline(ngrams, LinearSVC(C=SVM_COST, class_weight="balanced", random_state=0))
    (folder / "model.pickle").write_bytes(pickle.dumps(model.fit(train.texts, np.array(train.labels)[train.targets])))


def open_svm(folder: Path) -> Predict:
    model = pickle.loads((folder / "model.pickle").read_bytes())  # written by prepare_svm, on this machine
    return lambda texts: model.predict(texts).tolist()


def prepare_electra(train: Examples, folder: Path) -> None:
    """Random weights, which run as fast as trained ones, under a real WordPiece vocabulary."""
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from tokenizers import BertWordPieceTokenizer, processors
    from transformers import ElectraConfig, ElectraForSequenceClassification

    from hf_ksent.export.exporting import LogitsOnly, trace

    tokenizer = BertWordPieceTokenizer(lowercase=False)
    tokenizer.train_from_iterator(train.texts, ELECTRA_SMALL["vocab_size"], limit_alphabet=6000, show_progress=False)
    marks = [(mark, tokenizer.token_to_id(mark)) for mark in ("[SEP]", "[CLS]")]
    tokenizer.post_processor = processors.BertProcessing(*marks)
    tokenizer.save(str(folder / "tokenizer.json"))

    torch.manual_seed(0)
    network = ElectraForSequenceClassification(ElectraConfig(**ELECTRA_SMALL, attn_implementation="eager"))
    network.save_pretrained(folder)
    (folder / "fp32.onnx").write_bytes(trace(LogitsOnly(network)))
    quantize_dynamic(folder / "fp32.onnx", folder / "int8.onnx", weight_type=QuantType.QInt8)
    (folder / "fp32.onnx").unlink()


def _electra(folder: Path, run: Callable[[list], list[np.ndarray]]) -> Predict:
    """Batched by length with our own code, so that only the tokenizer and the network differ."""
    from hf_ksent.runtime.tokens import TextEncoder

    encoder = TextEncoder((folder / "tokenizer.json").read_text("utf-8"))

    def predict(texts: list[str]) -> list[str]:
        batches = list(encoder.encode(texts).batches(ELECTRA_SMALL["max_position_embeddings"], ELECTRA_TOKEN_BUDGET))
        answers = np.empty(len(texts), np.int64)
        for batch, logits in zip(batches, run(batches), strict=True):
            answers[batch.rows] = logits.argmax(axis=1)
        return [POLARITY[answer] for answer in answers]

    return predict


def open_electra_fp32(folder: Path) -> Predict:
    import torch
    from transformers import ElectraForSequenceClassification

    network = ElectraForSequenceClassification.from_pretrained(folder)

    @torch.inference_mode()
    def run(batches: list) -> list[np.ndarray]:
        return [network(torch.from_numpy(ids), torch.from_numpy(mask)).logits.numpy() for _, ids, mask in batches]

    return _electra(folder, run)


def open_electra_int8(folder: Path) -> Predict:
    from hf_ksent.runtime.sessions import Session

    return _electra(folder, Session((folder / "int8.onnx").read_bytes()).run)
