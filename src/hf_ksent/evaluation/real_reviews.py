"""Measures on reviews that come with their writers' stars, or with people's labels for each aspect."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from hf_ksent.core.labels import POLARITY
from hf_ksent.evaluation.behaviours import load_opinion_cases

Analysis = Mapping[str, Any]
# Which of our aspects make up each of a coarser set's.
RESTAURANT_ASPECTS = {
    "price": {"price"},
    "service": {"service"},
    "ambience": {"facilities", "cleanliness", "location"},
    "food": {"taste", "quality", "size"},
}


def star_accuracy(scores: np.ndarray, labels: list[str], stars: np.ndarray) -> float:
    """Balanced accuracy on 1-2 against 4-5 stars, by whether positive outscores negative."""
    positive = scores[:, labels.index("positive")] > scores[:, labels.index("negative")]
    return float(balanced_accuracy_score(stars[stars != 3] > 3, positive[stars != 3]))


def leaning(analysis: Analysis, aspects: set[str]) -> str | None:
    """What a review's opinions of these aspects come to: the side whose scores add up to more."""
    weights: Counter[str] = Counter()
    for opinion in analysis["opinions"]:
        if opinion["aspect"] in aspects and opinion["label"] in POLARITY:
            weights[opinion["label"]] += opinion["score"]
    return weights.most_common(1)[0][0] if weights else None


def aspect_f1(
    analyses: Sequence[Analysis], rows: Sequence[Mapping[str, str]], aspects: Mapping[str, set[str]]
) -> float:
    """Micro-F1 over (review, aspect, polarity). A cell that is neutral or mixed is left out."""
    pairs = [
        (leaning(analysis, ours), row[name])
        for analysis, row in zip(analyses, rows, strict=True)
        for name, ours in aspects.items()
        if row[name] not in ("neutral", "mixed")
    ]
    named = sum((found is not None) + (wanted != "none") for found, wanted in pairs)
    return 2 * sum(found == wanted for found, wanted in pairs) / max(named, 1)


def star_agreement(analyses: Sequence[Analysis], stars: np.ndarray, aspect: str) -> tuple[float, int]:
    """How often a review's leaning on `aspect` is that of its 1-2 or 4-5 stars for it, and of how many reviews."""
    agreed = [
        found == POLARITY[int(given > 3)]
        for analysis, given in zip(analyses, stars, strict=True)
        if (given < 3 or given > 3) and (found := leaning(analysis, {aspect}))  # NaN is neither
    ]
    return sum(agreed) / max(len(agreed), 1), len(agreed)


def both_opinions_rate(analyses: Sequence[Analysis]) -> float:
    """Of the analyses of the opinion suite's texts, the share with the right praise and the right complaint."""
    found = [{(opinion["aspect"], opinion["label"]) for opinion in analysis["opinions"]} for analysis in analyses]
    wanted = [{(case.praised, "positive"), (case.criticised, "negative")} for case in load_opinion_cases()]
    return float(np.mean([pair <= opinions for pair, opinions in zip(wanted, found, strict=True)]))
