"""Linear models that a network has to beat: the five of Zhang, Zhao and LeCun (2015), and a character n-gram SVM."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import expit, softmax
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from hf_ksent.core.errors import KsentError, require
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.alignment import with_labels
from hf_ksent.evaluation.metrics import score

logger = logging.getLogger(__name__)

Features = tuple[csr_matrix, csr_matrix]  # of the training texts, and of the texts to score

SVM = "char-ngram-svm"
SVM_COST = 0.3
WORD = r"\w+|[^\w\s]"
MAX_WORDS, MAX_NGRAMS, LONGEST_NGRAM, MAX_MEANS = 50_000, 500_000, 5, 5_000
HASH_BUCKETS = 2**24
FEW_ROWS = 1_000  # with fewer, even a feature seen once is worth keeping


def _normalized(texts: list[str]) -> list[str]:
    return [unicodedata.normalize("NFC", text).lower() for text in texts]


def _character_ngrams(train: list[str], test: list[str]) -> Features:
    min_df = 1 if len(train) < FEW_ROWS else 2
    vectorizer = TfidfVectorizer(
        analyzer="char", ngram_range=(1, 4), min_df=min_df, sublinear_tf=True, dtype=np.float32
    )
    return vectorizer.fit_transform(train), vectorizer.transform(test)


def _word_ngrams(train: list[str], test: list[str], longest: int, limit: int) -> Features:
    """Counts of the `limit` commonest. They are hashed, since a dictionary of all 5-grams takes gigabytes."""
    vectorizer = HashingVectorizer(
        token_pattern=WORD,
        ngram_range=(1, longest),
        n_features=HASH_BUCKETS,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    )
    counts = vectorizer.transform(train)
    buckets, rows = np.unique(counts.indices, return_counts=True)
    kept = np.sort(buckets[np.argsort(-rows, kind="stable")[:limit]])
    return counts[:, kept], vectorizer.transform(test)[:, kept]


def _tfidf(train: csr_matrix, test: csr_matrix) -> Features:
    weighting = TfidfTransformer().fit(train)
    return weighting.transform(train), weighting.transform(test)


def _means(train: list[str], test: list[str]) -> Features:
    """Counts of word clusters: k-means over word2vec vectors of the training texts."""
    models = require("gensim.models", "vectors")
    sentences = [re.findall(WORD, text) for text in train]
    word2vec = models.Word2Vec(vector_size=100, sg=1, min_count=1 if len(train) < FEW_ROWS else 5, workers=1, seed=0)
    word2vec.build_vocab(sentences)
    if not (words := word2vec.wv.index_to_key):
        raise KsentError("No word occurs five times in the training texts.")
    word2vec.train(sentences, total_examples=len(sentences), epochs=word2vec.epochs)
    means = min(MAX_MEANS, (len(words) + 1) // 2)
    k_means = MiniBatchKMeans(means, init="random", n_init=1, max_iter=5, batch_size=2 * MAX_MEANS, random_state=0)
    clusters = k_means.fit_predict(word2vec.wv.get_normed_vectors())
    membership = csr_matrix((np.ones(len(words), dtype=np.float32), (np.arange(len(words)), clusters)))
    counter = CountVectorizer(token_pattern=WORD, vocabulary=words, dtype=np.float32)
    return counter.transform(train) @ membership, counter.transform(test) @ membership


def _word_features(train: list[str], test: list[str]) -> Iterator[tuple[str, Features]]:
    for name, longest, limit in [("bag-of-words", 1, MAX_WORDS), ("bag-of-ngrams", LONGEST_NGRAM, MAX_NGRAMS)]:
        counts = _word_ngrams(train, test, longest, limit)
        yield name, counts
        yield f"{name}-tfidf", _tfidf(*counts)
    try:
        yield "bag-of-means", _means(train, test)
    except KsentError as error:  # the other baselines are still worth having
        logger.info(f"Leaving out bag-of-means. {error}")


def _decisions(model: Any, features: Features, train: Examples) -> np.ndarray:
    """(rows, labels) decision values, each label against the rest. Regression uses ridge in place of `model`."""
    known, unknown = features
    if train.problem_type == REGRESSION:
        return Ridge().fit(known, train.targets).predict(unknown).reshape(unknown.shape[0], -1)

    def decide(members: np.ndarray) -> np.ndarray:
        if members.all() or not members.any():  # nothing to learn: answer beyond any learnt margin
            return np.full(unknown.shape[0], 100.0 if members.any() else -100.0)
        return model.fit(known, members).decision_function(unknown)

    if train.problem_type == MULTI_LABEL:
        return np.stack([decide(column > 0.5) for column in train.targets.T], axis=1)
    if len(train.labels) == 2:
        return np.outer(decide(train.targets == 1), [-1, 1])
    return np.stack([decide(train.targets == index) for index in range(len(train.labels))], axis=1)


def svm_scores(train: Examples, texts: list[str]) -> np.ndarray:
    """The (rows, labels) decision values of an SVM on the TF-IDF of character 1- to 4-grams. Above 0 is yes."""
    if not any(text.strip() for text in train.texts):
        raise KsentError("There is no text to train a baseline on. Check the text column of the training data.")
    if not texts:
        return np.zeros((0, len(train.labels)))
    features = _character_ngrams(_normalized(train.texts), _normalized(texts))
    return _decisions(LinearSVC(C=SVM_COST, class_weight="balanced", random_state=0), features, train)


def _same_labels(train: Examples, test: Examples) -> tuple[Examples, Examples]:
    extra = [label for label in train.labels if label not in test.labels and test.problem_type == SINGLE_LABEL]
    return with_labels(train, [*test.labels, *extra]), with_labels(test, [*test.labels, *extra])


def _score_decisions(decisions: np.ndarray, test: Examples) -> dict[str, Any]:
    """A decision value is no probability, so the metrics of confidence are left out."""
    if test.problem_type != REGRESSION:
        decisions = expit(decisions) if test.problem_type == MULTI_LABEL else softmax(decisions, axis=1)
    return {key: value for key, value in score(decisions, test).items() if key not in ("calibration_error", "coverage")}


def score_svm(train: Examples, test: Examples) -> dict[str, Any]:
    """The metrics of the character n-gram SVM. The two sets' labels are matched by name."""
    train, test = _same_labels(train, test)
    return _score_decisions(svm_scores(train, test.texts), test)


def score_baselines(train: Examples, test: Examples) -> dict[str, dict[str, Any]]:
    """The metrics of every baseline, by name."""
    train, test = _same_labels(train, test)
    logger.info(f"Training {SVM} on {len(train):,} rows.")
    results = {SVM: score_svm(train, test)}
    regression = LogisticRegression(solver="liblinear", class_weight="balanced", tol=1e-3, random_state=0)
    for name, features in _word_features(_normalized(train.texts), _normalized(test.texts)):
        logger.info(f"Training {name}.")
        results[name] = _score_decisions(_decisions(regression, features, train), test)
    return results
