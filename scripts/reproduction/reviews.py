"""The bundled models on real reviews of apps, clothes, hotels and food. These are validation figures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import hf_ksent
from hf_ksent.core.bundled import ASPECT_MODEL, DEFAULT_MODEL, NSMC_MODELS, REVIEW_MODEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.baselines import svm_scores
from hf_ksent.evaluation.behaviours import load_opinion_cases, pass_rates
from hf_ksent.evaluation.measuring import evaluate_model
from hf_ksent.evaluation.metrics import score
from hf_ksent.evaluation.real_reviews import (
    RESTAURANT_ASPECTS,
    aspect_f1,
    both_opinions_rate,
    star_accuracy,
    star_agreement,
)
from hf_ksent.evaluation.records import save_evaluation
from hf_ksent.training.corpus import Corpus, load_corpus
from hf_ksent.training.recipe import load_recipe
from reproduction.experiments import Experiments, Row, percent

# Whether real reviews of each domain were trained on: Naver Shopping has clothes. The others are only model-written.
DOMAINS = {"apps": False, "clothes": True, "lodging": False, "delivery": False}
STAR_COLUMNS = {"taste": "taste_stars", "size": "portion_stars", "delivery": "delivery_stars"}


def _star_sets(experiments: Experiments) -> dict[str, pd.DataFrame]:
    return {name: pd.read_parquet(experiments.data(f"reviews/{name}.parquet")) for name in DOMAINS}


def _corpus(experiments: Experiments, name: str) -> Corpus:
    """The labelled rows of a bundled model's recipe."""
    folder, recipe = experiments.data("bab2min"), load_recipe(name)
    public = {key: source.data for key, source in recipe.sources.items() if source and "written" not in source.data}
    recipe = load_recipe(name, [{"sources": {key: {"data": f"{data}:{folder}"} for key, data in public.items()}}])
    return load_corpus(recipe, experiments.data("nsmc") if recipe.data.weight else None)


def _svm_accuracies(experiments: Experiments, name: str) -> Row:
    train, sets = _corpus(experiments, name).train, _star_sets(experiments)
    scores = svm_scores(train, [text for frame in sets.values() for text in frame.text])
    parts = np.split(scores, np.cumsum([len(frame) for frame in sets.values()])[:-1])
    return {
        domain: star_accuracy(part, train.labels, frame.stars.to_numpy())
        for (domain, frame), part in zip(sets.items(), parts, strict=True)
    }


def _row(name: str, accuracies: Row) -> Row:
    mean = float(np.mean(list(accuracies.values())))
    return {"Model": name, **{domain: percent(value) for domain, value in accuracies.items()}, "Mean": percent(mean)}


def domains(experiments: Experiments) -> Iterator[Row]:
    sets = _star_sets(experiments)
    for name in (REVIEW_MODEL, *NSMC_MODELS):
        model = hf_ksent.load(name)
        ours = {key: star_accuracy(model.scores(f.text), model.labels, f.stars.to_numpy()) for key, f in sets.items()}
        yield _row(f"`{name}`", ours)
        if name in (REVIEW_MODEL, DEFAULT_MODEL):
            svm = experiments.remember(f"svm-domains-{name}", lambda name=name: _svm_accuracies(experiments, name))
            entry = {
                key: {"rows": int((f.stars != 3).sum()), "balanced_accuracy": ours[key], "svm": svm[key]}
                | {"seen": DOMAINS[key]}
                for key, f in sets.items()
            }
            save_evaluation(Path(hf_ksent.pretrained_path(name)), "domains", entry)
            yield _row("SVM on its labelled rows", svm)


def neutral(experiments: Experiments) -> Iterator[Row]:
    """How often ksent-reviews says neutral, and how well its scores for the two sides are calibrated."""
    model = hf_ksent.load(REVIEW_MODEL)
    for domain, frame in _star_sets(experiments).items():
        scores, stars = model.scores(frame.text), frame.stars.to_numpy()
        is_neutral = scores.argmax(axis=1) == model.labels.index("neutral")
        sided = Examples(frame.text[stars != 3].tolist(), np.where(stars[stars != 3] > 3, 2, 0), model.labels)
        yield {
            "Domain": domain,
            "Neutral, of 1 and 5 stars": percent(is_neutral[np.isin(stars, (1, 5))].mean()),
            "Neutral, of 3 stars": percent(is_neutral[stars == 3].mean()),
            "Calibration error": f"{score(scores[stars != 3], sided)['calibration_error']:.3f}",
        }


def behaviours(experiments: Experiments) -> Iterator[Row]:
    shops = load_examples(f"naver-shopping:{experiments.data('bab2min')}", "test")
    rates = {}
    for name in (REVIEW_MODEL, DEFAULT_MODEL):
        model = hf_ksent.load(name)
        entry = evaluate_model(model, shops, robustness=True)
        save_evaluation(Path(hf_ksent.pretrained_path(name)), "naver-shopping", entry)
        rates[f"`{name}`"] = pass_rates(model)
    for kind in rates[f"`{REVIEW_MODEL}`"]:
        yield {"Kind": kind, **{name: f"{100 * own[kind]:.0f}" for name, own in rates.items() if kind in own}}


def opinions(experiments: Experiments) -> Iterator[Row]:
    def row(measure: str, value: float, count: int) -> Row:
        return {"Measure": measure, "Reviews": f"{count:,}", "Result": percent(value)}

    frame = pd.read_parquet(experiments.data("reviews/restaurant-aspects.parquet"))
    f1 = aspect_f1(hf_ksent.analyze(frame.text), frame.to_dict("records"), RESTAURANT_ASPECTS)
    entry = {"rows": len(frame), "micro_f1": f1}
    save_evaluation(Path(hf_ksent.pretrained_path(ASPECT_MODEL)), "restaurant-aspects", entry)
    yield row("Restaurant reviews: micro-F1 over review, aspect and polarity", f1, len(frame))
    frame = _star_sets(experiments)["delivery"]
    analyses = hf_ksent.analyze(frame.text)
    for aspect, column in STAR_COLUMNS.items():
        agreement = star_agreement(analyses, frame[column].to_numpy(), aspect)
        yield row(f"Delivered food: `{aspect}` agrees with the writer's stars for it", *agreement)
    texts = [case.text for case in load_opinion_cases()]
    yield row(
        "Suite: the praise and the complaint are both right", both_opinions_rate(hf_ksent.analyze(texts)), len(texts)
    )
