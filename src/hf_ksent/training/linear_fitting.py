"""Fitting a model's linear path with scikit-learn."""

import warnings
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_matrix, diags, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from hf_ksent.core.labels import REGRESSION, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.modeling.linear_path import HASHES, ngram_hashes, slot_count
from hf_ksent.modeling.syllable_ngrams import Syllables
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer
from hf_ksent.tokenization.vocabularies import token_rows
from hf_ksent.training.batches import collate

USUAL_COST = 0.3
COSTS = (USUAL_COST, 0.1, 1.0)  # of an error: noisy labels are learnt best at a low one, and clean labels at a high one
MOST_FEATURES, MOST_WEIGHTS = 200_000, 4_000_000  # these bound the model's file
PRIOR_ROWS = 2  # imagined rows that hold every n-gram, and have a label as often as the real ones do
TEXTS_AT_ONCE = 64


class LinearModel(NamedTuple):
    size: int  # the features that the path has room for, which settles its slots
    hashes: np.ndarray  # (features,), sorted
    idf: np.ndarray  # (features,)
    weight: np.ndarray  # (features, labels)
    bias: np.ndarray  # (labels,)

    def logits(self, counts: csr_matrix) -> np.ndarray:
        return _tfidf(counts, self.hashes, self.idf) @ self.weight + self.bias


def count_ngrams(texts: list[str], tokenizer: KsentTokenizer) -> csr_matrix:
    """(texts, hashes), read from token ids as the model reads them."""
    syllables = Syllables(len(tokenizer)).eval()
    syllables.spell(tokenizer.tokens_by_id())
    parts = []
    rows = [(np.array(ids, dtype=np.int32), ()) for ids in token_rows(tokenizer, texts)]
    for first in range(0, len(rows), TEXTS_AT_ONCE):
        batch = collate(rows[first : first + TEXTS_AT_ONCE])
        hashes = ngram_hashes(syllables(batch["input_ids"], batch["attention_mask"].bool())[0]).flatten(1)
        owners, places = torch.nonzero(hashes, as_tuple=True)
        entries = np.ones(len(owners), np.float32), (owners.numpy(), hashes[owners, places].numpy())
        parts.append(csr_matrix(entries, shape=(len(hashes), HASHES)))
    return vstack(parts, format="csr")


def _tfidf(counts: csr_matrix, hashes: np.ndarray, idf: np.ndarray) -> csr_matrix:
    """(texts, features). Not `counts[:, hashes]`, which allocates a number for every possible hash."""
    columns = hashes.searchsorted(counts.indices).clip(max=len(hashes) - 1)
    values = (1 + np.log(counts.data)) * idf[columns] * (hashes[columns] == counts.indices)
    features = csr_matrix((values, columns, counts.indptr.copy()), shape=(counts.shape[0], len(hashes)))
    features.eliminate_zeros()
    return normalize(features, copy=False)


def _choose_features(counts: csr_matrix, labels: int) -> tuple[int, np.ndarray, np.ndarray]:
    """The number, the hashes and the IDF of the n-grams in two texts or more, the commonest if there are too many."""
    hashes, texts = np.unique(counts.indices, return_counts=True)
    limit = min(MOST_FEATURES, MOST_WEIGHTS // labels, max(int(np.count_nonzero(texts > 1)), 1))
    kept = np.argsort(-texts, kind="stable")[:limit]
    kept = np.sort(kept[np.unique(hashes[kept] % slot_count(limit), return_index=True)[1]])  # a slot's commonest
    return limit, hashes[kept], 1 + np.log((1 + counts.shape[0]) / (1 + texts[kept]))


def _fit_label(features: csr_matrix, members: np.ndarray, cost: float) -> tuple[np.ndarray, float]:
    """An SVM of one label against the rest, which may lean more on an n-gram the better it tells them apart alone.

    That is Wang and Manning's (2012) log-count ratio. Its square root suits both a label that hangs on a few keywords
    and one that many words hint at.
    """
    if members.all() or not members.any():
        return np.zeros(features.shape[1]), 1.0 if members.any() else -1.0
    inside, outside = (
        np.bincount(features[rows].indices, minlength=features.shape[1]) + PRIOR_ROWS * rows.mean()
        for rows in (members, ~members)
    )
    scales = np.sqrt(np.abs(np.log(inside / inside.sum() * outside.sum() / outside))) + 1e-6
    scales /= np.sqrt((features.power(2) @ scales**2).mean())  # texts keep their mean length, and the cost its meaning
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = LinearSVC(C=cost, class_weight="balanced", dual=True, tol=1e-2, random_state=0)
        svm.fit(features @ diags(scales), members)
    return svm.coef_[0] * scales, svm.intercept_[0]


def fit_linear(counts: csr_matrix, examples: Examples, cost: float = USUAL_COST) -> LinearModel:
    labels, targets = len(examples.labels), examples.targets
    size, hashes, idf = _choose_features(counts, labels)
    features = _tfidf(counts, hashes, idf)
    if examples.problem_type == REGRESSION:
        ridge = Ridge(alpha=USUAL_COST / cost).fit(features, targets)
        return LinearModel(size, hashes, idf, ridge.coef_.reshape(labels, -1).T, np.reshape(ridge.intercept_, labels))
    members = targets[:, None] == np.arange(labels) if examples.problem_type == SINGLE_LABEL else targets > 0.5
    weights, biases = zip(*(_fit_label(features, column, cost) for column in members.T), strict=True)
    return LinearModel(size, hashes, idf, np.stack(weights, axis=1), np.array(biases))
