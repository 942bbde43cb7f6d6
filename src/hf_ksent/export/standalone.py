"""Runs the model in this folder with onnxruntime and tokenizers alone: python predict.py "정말 재밌어요"

`ksent export` copies this file beside model.onnx and tokenizer.json.
"""

import json
import os
import sys
import unicodedata
from pathlib import Path

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # before the import, or ONNX Runtime reports to Microsoft

import numpy as np
import onnxruntime
from tokenizers import Tokenizer


class Model:
    def __init__(self, folder: Path = Path(__file__).parent) -> None:
        self.session = onnxruntime.InferenceSession(folder / "model.onnx", providers=["CPUExecutionProvider"])
        self.description = json.loads(self.session.get_modelmeta().custom_metadata_map["description"])
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))  # it cuts and pads
        self.tokenizer.encode_special_tokens = True  # a literal [PAD] is text
        self.kiwi = None
        if self.description["morphemes"]:
            from kiwipiepy import Kiwi

            self.kiwi = Kiwi()

    def scores(self, texts: list[str]) -> list[dict[str, float]]:
        """The score of each label for each text. The texts run as one batch."""
        if not texts:
            return []
        if self.kiwi is None:
            rows = self.tokenizer.encode_batch_fast(texts)
        else:
            analyses = self.kiwi.tokenize([unicodedata.normalize("NFC", text) for text in texts])
            forms = [[morpheme.form for morpheme in analysis] for analysis in analyses]
            rows = self.tokenizer.encode_batch_fast(forms, is_pretokenized=True)
        inputs = {
            "input_ids": np.array([row.ids for row in rows], np.int64),
            "attention_mask": np.array([row.attention_mask for row in rows], np.int64),
        }
        scores = self.session.run(["logits"], inputs)[0]
        if self.description["problem_type"] == "single_label_classification":
            scores = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        elif self.description["problem_type"] == "multi_label_classification":
            scores = np.exp(-np.logaddexp(0, -scores))
        return [dict(zip(self.description["labels"], row, strict=True)) for row in scores.tolist()]


if __name__ == "__main__":
    for answer in Model().scores(sys.argv[1:]):
        print(json.dumps(answer))
