"""The kinds of task, by transformers' names, and the labels of sentiment."""

from typing import Literal

ProblemType = Literal["single_label_classification", "multi_label_classification", "regression"]
SINGLE_LABEL: ProblemType = "single_label_classification"
MULTI_LABEL: ProblemType = "multi_label_classification"
REGRESSION: ProblemType = "regression"
POLARITY = ["negative", "positive"]
