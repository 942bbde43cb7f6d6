"""Whether fine-tuning was worth it: the model before it, and a linear baseline, on the same validation rows."""

from hf_ksent.core.labels import REGRESSION
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.baselines import svm_scores
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.torch_runtime.checkpoints import load_checkpoint
from hf_ksent.training.trainer import validation_metrics


def compare(init: str, train: Examples, validation: Examples) -> dict[str, dict[str, float]]:
    outputs = {}
    before = Classifier.from_model(*load_checkpoint(init))
    if set(before.labels) == set(validation.labels) and before.problem_type == validation.problem_type:
        outputs["before"] = before.logits(validation.texts)[
            :, [before.labels.index(name) for name in validation.labels]
        ]
    if validation.problem_type != REGRESSION:
        outputs["svm"] = svm_scores(train, validation.texts)
    return {
        name: validation_metrics(values, validation.targets, validation.problem_type)
        for name, values in outputs.items()
    }
