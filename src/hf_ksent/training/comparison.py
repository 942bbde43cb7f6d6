"""Whether fine-tuning was worth it: the model before it, and a linear baseline, on the same validation rows."""

import numpy as np

from hf_ksent.core.labels import REGRESSION
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.baselines import svm_scores
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.torch_runtime.checkpoints import load_checkpoint
from hf_ksent.training.trainer import validation_metrics


def outputs_before(init: str, rows: Examples) -> dict[str, np.ndarray]:
    """The starting model's logits, if it has the rows' labels."""
    model = Classifier.from_model(*load_checkpoint(init))
    if set(model.labels) != set(rows.labels) or model.problem_type != rows.problem_type:
        return {}
    return {"before": model.logits(rows.texts)[:, [model.labels.index(name) for name in rows.labels]]}


def compare(init: str, train: Examples, validation: Examples) -> dict[str, dict[str, float]]:
    outputs = outputs_before(init, validation)
    if validation.problem_type != REGRESSION:
        outputs["svm"] = svm_scores(train, validation.texts)
    return {
        name: validation_metrics(values, validation.targets, validation.problem_type)
        for name, values in outputs.items()
    }
