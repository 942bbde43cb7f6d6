"""A teacher's scores for the training texts, computed once and cached."""

import hashlib
import json
import logging
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit, softmax
from tqdm.auto import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hf_ksent.core.bundled import BUNDLED_MODELS, pretrained_path
from hf_ksent.core.caching import cached_arrays
from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.core.labels import MULTI_LABEL, SINGLE_LABEL
from hf_ksent.modeling.bilm import BiLM
from hf_ksent.tokenization.vocabularies import ENCODING_CHUNK
from hf_ksent.training.augmentation import alter_texts, splice_texts
from hf_ksent.training.building import require_splitter
from hf_ksent.training.corpus import Corpus
from hf_ksent.training.precision import has_fast_bf16
from hf_ksent.training.recipe import Distill, Teachers, listed
from hf_ksent.vectors.files import WordVectors

logger = logging.getLogger(__name__)

TEXTS_PER_FILE = 50_000  # an interrupted run loses no more than this
TOKENS_PER_BATCH = 4096
LABEL_LOG_ODDS = 4.0  # 98%: about what a teacher gives a plain review
NEW_TEXTS_SEED = 0  # not the recipe's, so that every student of a teacher shares its cached scores


class Teacher:
    """Any transformers classifier, ours among them, with its outputs in the order of the student's labels.

    It may have more labels than the student: one that knows neutral can teach negative against positive.
    """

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
            if "/" not in str(source) and not Path(source).exists():
                raise KsentError(
                    f"Could not load the teacher '{name}': there is no such folder, bundled model or Hub model within "
                    f"reach. {suggest(name, BUNDLED_MODELS)}"
                ) from error
            cause = str(error).splitlines()[0]
            raise KsentError(f"Could not load the teacher '{name}': {cause} Check distill.teacher.") from error
        if loading["missing_keys"]:
            raise KsentError(f"The teacher '{name}' has no trained classification head. Fine-tune it first.")
        require_splitter(getattr(self.tokenizer, "kind", None))
        own = {str(label).casefold(): index for index, label in self.model.config.id2label.items()}
        if not own.keys() >= {label.casefold() for label in labels}:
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
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}  # a repeat is scored once
        distinct = list(places)
        chunks = [distinct[start : start + TEXTS_PER_FILE] for start in range(0, len(distinct), TEXTS_PER_FILE)]
        scored = [self._cached(chunk) for chunk in tqdm(chunks, desc="Teacher", disable=None)]
        return np.concatenate(scored)[[places[text] for text in texts]][:, self.columns]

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
        logits = np.zeros((len(texts), self.model.config.num_labels), dtype=np.float32)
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


def distill(corpus: Corpus, options: Distill) -> None:
    """Blend each source's teachers into its targets, and add new texts with the teachers' scores alone."""
    problem_type = corpus.validation.problem_type
    if options.spliced and problem_type != SINGLE_LABEL:
        raise KsentError("distill.spliced needs one class for each row. Pass distill.spliced=0.")
    teacher = cache(lambda name: Teacher(name, corpus.validation.labels))
    for named in (options.teacher, *(source.teacher for source in corpus.sources.values())):
        for name in listed(named):
            teacher(name)  # refuse a wrong one before any scoring

    def mean_logits(teachers: Teachers, texts: list[str]) -> np.ndarray:
        return np.mean([teacher(name).logits(texts) for name in listed(teachers)], axis=0)

    def softened(logits: np.ndarray) -> np.ndarray:
        if problem_type == SINGLE_LABEL:
            return softmax(logits / options.temperature, axis=1)
        return expit(logits / options.temperature) if problem_type == MULTI_LABEL else logits

    labels, start = corpus.targets.copy(), 0
    for origin, count in corpus.counts.items():
        rows, source = slice(start, start + count), corpus.sources[origin]
        start += count
        weight = options.weight if source.teacher_weight is None else source.teacher_weight
        if source.unlabelled or weight:
            logger.info(
                f"Scoring {count:,} {origin} texts with {', '.join(listed(source.teacher or options.teacher))}."
            )
            scores = softened(mean_logits(source.teacher or options.teacher, corpus.texts[rows]))
            if source.unlabelled:
                labels[rows] = scores
            corpus.targets[rows] = weight * scores + (1 - weight) * labels[rows]
        elif problem_type == SINGLE_LABEL:  # certain labels would make the student far surer of this source's style
            corpus.targets[rows] = softened(LABEL_LOG_ODDS * labels[rows])

    def add(origin: str, texts: list[str]) -> None:
        logger.info(f"Scoring {len(texts):,} {origin} texts with {', '.join(listed(options.teacher))}.")
        corpus.add(origin, texts, softened(mean_logits(options.teacher, texts)))

    given = corpus.texts[:]
    if count := round(options.spliced * len(given)):
        add("spliced", splice_texts(given, labels, count, NEW_TEXTS_SEED))
    if count := round(options.altered * len(given)):
        add("altered", alter_texts(given, count, NEW_TEXTS_SEED))
