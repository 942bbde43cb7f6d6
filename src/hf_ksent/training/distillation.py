"""A teacher's scores for the training texts, computed once and cached."""

import hashlib
import json
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit, softmax
from tqdm.auto import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hf_ksent.core.bundled import BUNDLED_MODELS, pretrained_path
from hf_ksent.core.caching import cached_arrays
from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL, SINGLE_LABEL
from hf_ksent.corpora.nsmc import is_nsmc, load_nsmc
from hf_ksent.corpora.sources import load_texts
from hf_ksent.modeling.bilm import BiLM
from hf_ksent.tokenization.vocabularies import ENCODING_CHUNK
from hf_ksent.training.augmentation import splice_texts
from hf_ksent.training.building import require_splitter
from hf_ksent.training.corpus import Corpus
from hf_ksent.training.precision import has_fast_bf16
from hf_ksent.training.recipe import Distill
from hf_ksent.vectors.files import WordVectors

TEXTS_PER_FILE = 50_000  # an interrupted run loses no more than this
TOKENS_PER_BATCH = 4096
SPLICING_SEED = 0  # not the recipe's, so that every student of a teacher shares its cached scores


class Teacher:
    """Any transformers classifier, ours among them, with its outputs in the order of the student's labels."""

    def __init__(self, name: str, labels: list[str]) -> None:
        source = pretrained_path(name) if name in BUNDLED_MODELS else name
        if (name.startswith((".", "~")) or Path(name).is_absolute()) and not Path(name).is_dir():
            raise KsentError(f"There is no folder {name}. Check distill.teacher.")
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            self.model, loading = AutoModelForSequenceClassification.from_pretrained(
                source, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        except Exception as error:  # transformers raises many kinds, for a missing folder as for a damaged file
            cause = str(error).splitlines()[0]
            raise KsentError(f"Could not load the teacher '{name}': {cause} Check distill.teacher.") from error
        if loading["missing_keys"]:
            raise KsentError(f"The teacher '{name}' has no trained classification head. Fine-tune it first.")
        require_splitter(getattr(self.tokenizer, "kind", None))
        own = {str(label).casefold(): index for index, label in self.model.config.id2label.items()}
        if own.keys() != {label.casefold() for label in labels}:
            raise KsentError(
                f"The teacher '{name}' has the labels {list(self.model.config.id2label.values())} and the data has "
                f"{labels}. Use a teacher with the same labels, or rename them in its config.json."
            )
        self.columns = [own[label.casefold()] for label in labels]
        positions = getattr(self.model.config, "max_position_embeddings", None)
        self.max_length = min(self.tokenizer.model_max_length, positions - 2 if positions else 4096)  # RoBERTa skips 2
        self.fingerprint = self._fingerprint()
        self.model.to("cuda" if torch.cuda.is_available() else "cpu")

    def _fingerprint(self) -> bytes:
        settings = {key: value for key, value in self.model.config.to_dict().items() if key != "_name_or_path"}
        vocabulary = sorted(self.tokenizer.get_vocab().items())
        digest = hashlib.sha256(json.dumps([settings, vocabulary, self.max_length], default=str).encode())
        for tensor in self.model.state_dict().values():
            digest.update(tensor.numpy().tobytes())
        return digest.digest()

    @torch.inference_mode()
    def token_vectors(self) -> WordVectors:
        """What the teacher knows of each token before it reads any context."""
        vocabulary = self.tokenizer.get_vocab()
        tokens = sorted(vocabulary, key=vocabulary.get)
        ids = torch.tensor([[vocabulary[token] for token in tokens]], device=self.model.device)  # (1, tokens)
        if bilm := next((module for module in self.model.modules() if isinstance(module, BiLM)), None):
            vectors = bilm.token_layer(bilm.embed(ids))
        else:
            vectors = (getattr(self.model, "embed", None) or self.model.get_input_embeddings())(ids)
        return WordVectors(tokens, vectors[0].cpu().numpy())

    def logits(self, texts: list[str]) -> np.ndarray:
        chunks = [texts[start : start + TEXTS_PER_FILE] for start in range(0, len(texts), TEXTS_PER_FILE)]
        scored = [self._cached(chunk) for chunk in tqdm(chunks, desc="Teacher", disable=None)]
        return np.concatenate(scored)[:, self.columns]

    def _cached(self, texts: list[str]) -> np.ndarray:
        key = self.fingerprint + json.dumps(texts).encode()
        return cached_arrays("teachers", key, lambda: {"logits": self._score(texts)})["logits"]

    def _encode(self, texts: list[str]) -> dict[str, list[np.ndarray]]:
        encoded: dict[str, list[np.ndarray]] = defaultdict(list)
        for start in range(0, len(texts), ENCODING_CHUNK):
            chunk = self.tokenizer(texts[start : start + ENCODING_CHUNK], truncation=True, max_length=self.max_length)
            for key, rows in chunk.items():
                encoded[key] += [np.array(row, dtype=np.int32) for row in rows]
        return encoded

    @torch.inference_mode()
    def _score(self, texts: list[str]) -> np.ndarray:
        encoded = self._encode(texts)
        lengths = np.array([len(ids) for ids in encoded["input_ids"]])
        logits = np.zeros((len(texts), len(self.columns)), dtype=np.float32)
        device = self.model.device
        for length in np.unique(lengths):  # texts of one length need no padding
            rows = np.flatnonzero(lengths == length)
            size = max(TOKENS_PER_BATCH // max(length, 1), 1)
            for batch in np.split(rows, range(size, len(rows), size)):
                inputs = {
                    key: torch.from_numpy(np.stack([values[row] for row in batch])).to(device, torch.long)
                    for key, values in encoded.items()
                }
                with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device.type == "cpu")):
                    logits[batch] = self.model(**inputs).logits.float().cpu().numpy()
        return logits


def _wording(text: str) -> str:
    """The same for two copies of a text that were spaced, quoted or composed differently."""
    return " ".join(unicodedata.normalize("NFC", text).replace('"', "").split())


def unlabelled_texts(source: str, validation: list[str], data: str) -> list[str]:
    """The texts of `source`, less the validation texts and, when `data` is NSMC, its test reviews."""
    held_out = set(map(_wording, validation + (load_nsmc(data, "test").texts if is_nsmc(data) else [])))
    return [text for text in load_texts(source) if _wording(text) not in held_out]


def distill(corpus: Corpus, options: Distill, data: str) -> None:
    """Blend the teacher's scores into the targets, and add unlabelled and spliced texts with its scores alone."""
    teacher = Teacher(options.teacher, corpus.validation.labels)
    unlabelled = unlabelled_texts(options.text, corpus.validation.texts, data) if options.text else []
    if options.spliced and corpus.validation.problem_type != SINGLE_LABEL:
        raise KsentError("distill.spliced needs one class for each row. Pass distill.spliced=0.")

    def targets(texts: list[str]) -> np.ndarray:
        logits = teacher.logits(texts)
        if corpus.validation.problem_type == SINGLE_LABEL:
            return softmax(logits / options.temperature, axis=1)
        return expit(logits / options.temperature) if corpus.validation.problem_type == MULTI_LABEL else logits

    labels = corpus.targets
    corpus.targets = options.weight * targets(corpus.texts) + (1 - options.weight) * labels
    if unlabelled:
        corpus.add("unlabelled", unlabelled, targets(unlabelled))
        corpus.all_texts = corpus.all_texts + unlabelled
    if count := round(options.spliced * len(corpus.texts)):
        classes = np.concatenate([labels, corpus.targets[len(labels) :]])  # the teacher's only where there is no label
        spliced = splice_texts(corpus.texts, classes, count, SPLICING_SEED)
        corpus.add("spliced", spliced, targets(spliced))
