"""`hf_ksent.analyze`: the opinions in each text, each with its span, its aspect and its polarity."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hf_ksent.analysis.aspects import OwnAspects, namesakes, read_entries
from hf_ksent.core.bundled import ASPECT_MODEL, BUNDLED_MODELS, REVIEW_MODEL
from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import OVERALL, REGRESSION, SINGLE_LABEL, find_poles, polarity_of
from hf_ksent.core.results import Results
from hf_ksent.korean.clauses import Clause, find_clauses
from hf_ksent.runtime.chunks import Texts, chunks
from hf_ksent.runtime.classifier import Classifier, load

Model = str | Path | Classifier
Aspects = str | Path | Mapping[str, Any] | None

MIXED, NEUTRAL = "mixed", "neutral"
# These were chosen on validation data.
SURE = 0.5  # the score from which a clause has a polarity
NAMED = 0.5  # the score from which an aspect is named; a clause with none gets its likeliest
HINTED = 0.3  # below this for every aspect, an opinion is about nothing in particular
PLAIN = 0.9  # from this score, an opinion counts even where it names nothing and goes against its review
CONTEXT = 0.3  # the share of a review's log-odds that is added to each of its clauses'
MOST_CONTEXT = 4.0  # so that a clear praise survives in an angry review


@lru_cache(maxsize=4)
def _bundled(name: str) -> Classifier:
    return load(name, backend="auto")


def _opened(model: Model) -> Classifier:
    if isinstance(model, Classifier):
        return model
    return _bundled(model) if model in BUNDLED_MODELS and not Path(model).exists() else load(model, backend="auto")


class Analyzer:
    """Reads each clause with two models: `model` for its polarity, and `aspect_model` for what it is about."""

    def __init__(
        self, model: Model = REVIEW_MODEL, aspects: Aspects = None, aspect_model: Model = ASPECT_MODEL
    ) -> None:
        entries = None if aspects is None else read_entries(aspects)
        self.sentiment, self.aspect_model = _opened(model), _opened(aspect_model)
        if self.sentiment.problem_type != SINGLE_LABEL or not all(map(polarity_of, self.sentiment.labels)):
            raise KsentError(f"Opinions need a `model` of negative and positive, not of {self.sentiment.labels}.")
        if self.aspect_model.problem_type == REGRESSION or find_poles(self.aspect_model.labels):
            raise KsentError(f"The labels of `aspect_model` must be aspects, not {self.aspect_model.labels}.")
        self._polarities = [polarity_of(label) for label in self.sentiment.labels]
        self._sides = np.array([{"negative": -1, "positive": 1}.get(name or "", 0) for name in self._polarities])
        self._own = entries and OwnAspects(entries, self.aspect_model)
        own_names = self._own.names if self._own else []
        self._labels = namesakes(own_names, self.aspect_model.labels)
        self.aspect_names = list(dict.fromkeys([*own_names, *self._labels, OVERALL]))

    def _aspects(self, clauses: list[str]) -> list[tuple[list[str], bool]]:
        """The aspects of each clause, a user's own before the model's, and whether it is sure of them."""
        scores, labels = self.aspect_model.scores(clauses), self._labels
        highest = scores.max(axis=1)
        found: list[list[str]] = [[] for _ in clauses]
        for row, column in np.argwhere(scores >= highest.clip(HINTED, NAMED)[:, None]).tolist():
            found[row].append(labels[column])
        if self._own:
            found = [own or names for own, names in zip(self._own.find(clauses, scores), found, strict=True)]
        specific = ([name for name in names if name != OVERALL] or [OVERALL] for names in found)
        return list(zip(specific, (highest >= NAMED).tolist(), strict=True))

    def _in_context(self, clauses: Results, reviews: Results, rows: np.ndarray) -> Results:
        """Where a clause could be read either way, the rest of its review decides. `rows` are each clause's review."""
        log_odds = (reviews.logits @ self._sides).clip(-MOST_CONTEXT, MOST_CONTEXT)
        has_others = np.bincount(rows, minlength=len(reviews)) > 1
        return replace(
            clauses, logits=clauses.logits + np.outer(CONTEXT * (log_odds * has_others)[rows], self._sides / 2)
        )

    def _opinions(
        self, texts: list[str], reviews: Results, clauses: list[tuple[int, Clause]]
    ) -> list[list[dict[str, Any]]]:
        """`clauses` are (the row of the text, the clause)."""
        spoken = [texts[row][start:end] for row, (start, end, _) in clauses]
        results = self.sentiment.results(
            [
                f"{clause.heading} {text}" if clause.heading else text
                for (_, clause), text in zip(clauses, spoken, strict=True)
            ]
        )
        results = self._in_context(results, reviews, np.array([row for row, _ in clauses], dtype=int))
        kept = np.flatnonzero(results.judged & (results.confidence >= SURE)).tolist()
        best, confidence, verdicts = results.best.tolist(), results.confidence.tolist(), reviews.best.tolist()
        opinions: list[list[dict[str, Any]]] = [[] for _ in texts]
        for at, (aspects, sure) in zip(kept, self._aspects([spoken[at] for at in kept]), strict=True):
            (row, (start, end, _)), label = clauses[at], self._polarities[best[at]]
            # With no aspect to show for it, a neutral clause is a fact, and a faint one against its review an aside.
            is_aside = aspects == [OVERALL] and best[at] != verdicts[row] and confidence[at] < PLAIN
            if (sure or label != NEUTRAL) and not is_aside:
                opinion = {"label": label, "score": confidence[at], "text": spoken[at], "start": start, "end": end}
                opinions[row] += [{"aspect": aspect, **opinion} for aspect in aspects]
        return opinions

    def _analyze(self, texts: list[str]) -> list[dict[str, Any]]:
        results = self.sentiment.results(texts)
        rows = np.flatnonzero(results.judged).tolist()
        opinions = self._opinions(
            texts, results, [(row, clause) for row in rows for clause in find_clauses(texts[row])]
        )
        analyses = results.predictions()
        for analysis, own in zip(analyses, opinions, strict=True):
            surest = {opinion["label"]: opinion["score"] for opinion in sorted(own, key=lambda each: each["score"])}
            if "negative" in surest and "positive" in surest:
                analysis.update(label=MIXED, score=min(surest["negative"], surest["positive"]))
            elif "blank" in analysis or "unreadable" in analysis:
                analysis.update(label=NEUTRAL, score=0.0)
            else:
                analysis["label"] = polarity_of(analysis["label"])
            analysis["opinions"] = own
        return analyses

    def analyze(self, texts: Texts) -> list[dict[str, Any]]:
        return [analysis for chunk in chunks(texts) for analysis in self._analyze(chunk)]


def analyze(
    texts: Texts, aspects: Aspects = None, *, model: Model = REVIEW_MODEL, aspect_model: Model = ASPECT_MODEL
) -> list[dict[str, Any]]:
    """For each text, its `label` (negative, neutral, positive or mixed), that label's `score`, and its `opinions`.

    An opinion has an `aspect`, a `label`, a `score`, and its `text` with the `start` and `end` of it. `aspects` is a
    YAML file of your own aspects. A `blank` or `unreadable` text has that flag, a score of 0 and no opinions.
    """
    return Analyzer(model, aspects, aspect_model).analyze(texts)
