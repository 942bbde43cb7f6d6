"""The bundled models on real reviews of apps, clothes, hotels and food. These are validation figures."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from benchmarks.provenance import weights

import hf_ksent
from hf_ksent.core.bundled import ASPECT_MODEL, DEFAULT_MODEL, NSMC_MODELS, REVIEW_MODEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.sources import load_examples
from hf_ksent.evaluation.baselines import svm_scores
from hf_ksent.evaluation.behaviours import load_opinion_cases
from hf_ksent.evaluation.measuring import evaluate_model
from hf_ksent.evaluation.metrics import score
from hf_ksent.evaluation.real_reviews import (
    RESTAURANT_ASPECTS,
    aspect_f1,
    both_opinions_rate,
    star_accuracy,
    star_agreement,
)
from hf_ksent.training.corpus import Corpus, load_corpus
from hf_ksent.training.recipe import load_recipe
from reproduction.experiments import Experiments, percent
from reproduction.records import Row

DOMAINS = {"apps": "A booking app", "clothes": "Jeans", "lodging": "Hotels", "delivery": "Delivered food"}
SEEN = ("clothes",)  # Naver Shopping has real reviews of it. The others are only model-written.
STAR_FILES = {domain: f"reviews/{domain}.parquet" for domain in DOMAINS}
RESTAURANTS = "reviews/restaurant-aspects.parquet"
STAR_COLUMNS = {"taste": "taste_stars", "size": "portion_stars", "delivery": "delivery_stars"}
BESIDE_THE_SVM = (REVIEW_MODEL, DEFAULT_MODEL)


def _star_sets(experiments: Experiments) -> dict[str, pd.DataFrame]:
    return {domain: pd.read_parquet(experiments.path(file)) for domain, file in STAR_FILES.items()}


def _corpus(experiments: Experiments, name: str) -> Corpus:
    """The labelled rows of a bundled model's recipe."""
    folder, recipe = experiments.path("bab2min"), load_recipe(name)
    public = {key: source.data for key, source in recipe.sources.items() if source and "written" not in source.data}
    recipe = load_recipe(name, [{"sources": {key: {"data": f"{data}:{folder}"} for key, data in public.items()}}])
    return load_corpus(recipe, experiments.path("nsmc") if recipe.data.weight else None)


def _svm_on_domains(experiments: Experiments, name: str, sets: dict[str, pd.DataFrame]) -> list[float]:
    train = _corpus(experiments, name).train
    scores = svm_scores(train, [text for frame in sets.values() for text in frame.text])
    parts = np.split(scores, np.cumsum([len(frame) for frame in sets.values()])[:-1])
    return [star_accuracy(p, train.labels, f.stars.to_numpy()) for p, f in zip(parts, sets.values(), strict=True)]


def _on_domains(experiments: Experiments, name: str) -> Row:
    model, sets = hf_ksent.load(name), _star_sets(experiments)
    entry = {
        domain: {
            "rows": int((frame.stars != 3).sum()),
            "balanced_accuracy": star_accuracy(model.scores(frame.text), model.labels, frame.stars.to_numpy()),
            "seen": domain in SEEN,
        }
        for domain, frame in sets.items()
    }
    if name in BESIDE_THE_SVM:
        for domain, accuracy in zip(sets, _svm_on_domains(experiments, name, sets), strict=True):
            entry[domain]["svm"] = accuracy
    return entry


def domains_entry(experiments: Experiments, name: str) -> Row:
    data = [*STAR_FILES.values(), "nsmc", "bab2min"]
    svm_rows = {"recipe": load_recipe(name).model_dump(exclude_defaults=True)} if name in BESIDE_THE_SVM else {}
    return experiments.evaluation(name, "domains", data, partial(_on_domains, experiments, name), **svm_rows)


def domains_row(entry: Row, key: str = "balanced_accuracy") -> Row:
    accuracies = {heading: entry[domain][key] for domain, heading in DOMAINS.items()}
    accuracies["Mean"] = np.mean(list(accuracies.values()))
    return {heading: percent(value) for heading, value in accuracies.items()}


def domains(experiments: Experiments) -> Iterator[Row]:
    for name in (REVIEW_MODEL, *NSMC_MODELS):
        entry = domains_entry(experiments, name)
        yield {"Model": f"`{name}`", **domains_row(entry)}
        if name in BESIDE_THE_SVM:
            yield {"Model": "Character n-gram SVM", **domains_row(entry, "svm")}


def _neutral_shares(experiments: Experiments) -> Row:
    model, figures = hf_ksent.load(REVIEW_MODEL), {}
    for domain, frame in _star_sets(experiments).items():
        scores, stars = model.scores(frame.text), frame.stars.to_numpy()
        is_neutral = scores.argmax(axis=1) == model.labels.index("neutral")
        sided = Examples(frame.text[stars != 3].tolist(), np.where(stars[stars != 3] > 3, 2, 0), model.labels)
        figures[domain] = {
            "of_extremes": is_neutral[np.isin(stars, (1, 5))].mean(),
            "of_middle": is_neutral[stars == 3].mean(),
            "calibration_error": score(scores[stars != 3], sided)["calibration_error"],
        }
    return figures


def neutral(experiments: Experiments) -> Iterator[Row]:
    """How often ksent-reviews says neutral, and how well its scores for the two sides are calibrated."""
    measure = partial(_neutral_shares, experiments)
    for domain, own in experiments.remember("neutral", weights(REVIEW_MODEL), [*STAR_FILES.values()], measure).items():
        yield {
            "Reviews": DOMAINS[domain],
            "Neutral, of one and five stars (%)": percent(own["of_extremes"]),
            "Neutral, of three stars (%)": percent(own["of_middle"]),
            "Calibration error": f"{own['calibration_error']:.3f}",
        }


def _on_shops(experiments: Experiments, name: str) -> Row:
    shops = load_examples(experiments.path("naver-shopping:bab2min"), "test")
    return evaluate_model(hf_ksent.load(name), shops, robustness=True)


def behaviours(experiments: Experiments) -> Iterator[Row]:
    rates = {
        name: experiments.evaluation(name, "naver-shopping", ["bab2min"], partial(_on_shops, experiments, name))
        for name in (REVIEW_MODEL, *NSMC_MODELS)
    }
    for kind in rates[REVIEW_MODEL]["behaviours"]:
        known = {name: entry["behaviours"][kind] for name, entry in rates.items() if kind in entry["behaviours"]}
        yield {"Kind": kind, **{f"`{name}`": percent(rate, 0) for name, rate in known.items()}}


def _on_restaurants(experiments: Experiments) -> Row:
    frame = pd.read_parquet(experiments.path(RESTAURANTS))
    f1 = aspect_f1(hf_ksent.analyze(frame.text), frame.to_dict("records"), RESTAURANT_ASPECTS)
    return {"rows": len(frame), "micro_f1": f1}


def _agreements(experiments: Experiments) -> Row:
    """Each a share, and the number of reviews that it is of."""
    frame, texts = _star_sets(experiments)["delivery"], [case.text for case in load_opinion_cases()]
    analyses = hf_ksent.analyze(frame.text)
    figures = {name: star_agreement(analyses, frame[column].to_numpy(), name) for name, column in STAR_COLUMNS.items()}
    return figures | {"suite": (both_opinions_rate(hf_ksent.analyze(texts)), len(texts))}


def opinions(experiments: Experiments) -> Iterator[Row]:
    def row(measure: str, value: float, count: int) -> Row:
        return {"Measure": measure, "Reviews": f"{count:,}", "Result (%)": percent(value)}

    models, measure = weights(REVIEW_MODEL, ASPECT_MODEL), partial(_on_restaurants, experiments)
    entry = experiments.evaluation(ASPECT_MODEL, "restaurant-aspects", [RESTAURANTS], measure, models=models)
    yield row("Restaurant reviews: micro-F1 over review, aspect and polarity", entry["micro_f1"], entry["rows"])
    shares = experiments.remember("opinions", models, [STAR_FILES["delivery"]], partial(_agreements, experiments))
    for aspect in STAR_COLUMNS:
        yield row(f"Delivered food: `{aspect}` agrees with the writer's stars for it", *shares[aspect])
    yield row(
        "A model-written suite: the praise and the complaint both have the right aspect and side", *shares["suite"]
    )
