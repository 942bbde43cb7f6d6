"""Everything that is measured of one model on one set of rows: an entry of evaluation.json."""

import logging
import random
from pathlib import Path
from typing import Any

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import POLARITY, REGRESSION, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.alignment import align
from hf_ksent.evaluation.baselines import score_baselines
from hf_ksent.evaluation.behaviours import pass_rates
from hf_ksent.evaluation.metrics import score
from hf_ksent.korean.typos import add_typo, remove_spaces
from hf_ksent.runtime.classifier import Classifier

logger = logging.getLogger(__name__)

PERTURBATIONS = {"no-spaces": remove_spaces, "typo": add_typo}
SEED = 0


def _score_texts(classifier: Classifier, texts: list[str], examples: Examples) -> dict[str, Any]:
    columns = [classifier.labels.index(label) for label in examples.labels]
    return score(classifier.scores(texts)[:, columns], examples)


def _robustness(classifier: Classifier, examples: Examples) -> dict[str, float]:
    metric = "mse" if examples.problem_type == REGRESSION else "accuracy"
    results = {}
    for name, perturb in PERTURBATIONS.items():
        rng = random.Random(SEED)
        results[name] = _score_texts(classifier, [perturb(text, rng) for text in examples.texts], examples)[metric]
    return results


def _check_held_out(train: Examples, examples: Examples) -> None:
    if sorted(train.texts) == sorted(examples.texts):
        raise KsentError("The baselines would train on the very rows that are scored. Pass other rows as `train_data`.")
    known = set(train.texts)
    seen = sum(text in known for text in examples.texts)
    if seen > len(examples) / 10:  # a few stock phrases recur in any two sets of reviews
        logger.info(f"{seen:,} of {len(examples):,} texts are in the baselines' training data, which flatters them.")


def evaluate_model(
    classifier: Classifier,
    examples: Examples,
    *,
    baseline_data: Examples | None = None,
    robustness: bool = False,
    faithfulness: bool = False,
    plot: Path | None = None,
) -> dict[str, Any]:
    """The metrics of `classifier` on `examples`, and of baselines trained on `baseline_data` if that is given."""
    examples = align(examples, classifier.labels, classifier.problem_type)
    if baseline_data is not None:  # refuse before the slow work
        baseline_data = align(baseline_data, classifier.labels, classifier.problem_type)
        _check_held_out(baseline_data, examples)

    entry = _score_texts(classifier, examples.texts, examples)
    if faithfulness:
        from hf_ksent.evaluation.faithfulness import measure_faithfulness

        entry["faithfulness"] = measure_faithfulness(classifier, examples, plot=plot)
    if robustness:
        entry["robustness"] = _robustness(classifier, examples)
        if classifier.problem_type == SINGLE_LABEL and set(POLARITY) <= set(classifier.labels):
            entry["behaviours"] = pass_rates(classifier)
        else:
            logger.info("Leaving out the behaviour suite, which needs a model that answers negative or positive.")
    if baseline_data is not None:
        entry["baselines"] = score_baselines(baseline_data, examples)
    return entry
