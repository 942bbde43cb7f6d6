import json
import re

import numpy as np
import pytest
from support import REVIEWS, tiny_model

from hf_ksent import KsentError
from hf_ksent.core.labels import POLARITY, SINGLE_LABEL
from hf_ksent.corpora.examples import Examples
from hf_ksent.evaluation.faithfulness import delete_spans, measure_faithfulness
from hf_ksent.runtime.classifier import Classifier, load

SHORT = Examples([text for text, _ in REVIEWS[:40]], np.array([label for _, label in REVIEWS[:40]]), POLARITY)


class Keyword:
    """Positive exactly when it reads 좋다. Its `honest` method knows that; any other says the opposite."""

    labels, problem_type = POLARITY, SINGLE_LABEL

    def logits(self, texts):
        return np.array([[0.5, "좋다" in text] for text in texts])

    def explain(self, texts, method="honest", level="word"):
        sign = 1 if method == "honest" else -1
        return [
            {
                "method": method,
                "spans": [
                    {"start": word.start(), "end": word.end(), "weight": sign * (word[0] == "좋다")}
                    for word in re.finditer(r"\S+", text)
                ],
            }
            for text in texts
        ]


def test_spans_are_deleted_in_any_order():
    assert delete_spans("정말  좋은 영화다", [{"start": 0, "end": 2}, {"start": 9, "end": 10}]) == "좋은 영화"


def test_a_known_model_gives_the_known_figures():
    texts = ["좋다"] * 50 + ["가 나 다 라 좋다 마 바 사 아 자"] * 200
    examples = Examples(texts, np.zeros(250, dtype=int), ["positive"])  # labels are matched by name
    result = measure_faithfulness(Keyword(), examples, ["honest", "backwards"], rows=200)
    honest, backwards = result["methods"].values()
    assert (result["rows"], result["long_rows"], result["deleted"]) == (200, 200, [0, 1, 2, 3, 4, 5])
    assert honest["most_relevant_first"] == backwards["least_relevant_first"] == [1, 0, 0, 0, 0, 0]
    assert honest["least_relevant_first"] == backwards["most_relevant_first"] == [1] * 6
    assert result["random"]["accuracy"] == pytest.approx([1, 0.9, 0.8, 0.7, 0.6, 0.5], abs=0.05)
    assert (honest["flip_rate"], backwards["flip_ratio"]) == (1, 0)
    assert honest["flip_ratio"] == pytest.approx(10 / 3, rel=0.15)


def test_a_trained_model_on_short_texts(trained_folder, tmp_path):
    result = measure_faithfulness(load(trained_folder), SHORT, plot=tmp_path / "curves.png")
    assert list(result["methods"]) == ["sensitivity", "integrated-gradients", "lrp", "occlusion"]
    lrp = result["methods"]["lrp"]
    assert lrp["most_relevant_first"][1] < result["random"]["accuracy"][1] < lrp["least_relevant_first"][1]
    assert (result["long_rows"], lrp["flip_rate"], lrp["flip_ratio"]) == (0, None, None)
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_bad_input(tmp_path):
    with pytest.raises(KsentError, match="single-label"):
        measure_faithfulness(
            Classifier.from_model(*tiny_model("textcnn", num_labels=1, problem_type="regression")), SHORT
        )
    with pytest.raises(KsentError, match="at least one row"):
        measure_faithfulness(Keyword(), SHORT, rows=0)
    with pytest.raises(KsentError, match=r"curves\.txt"):
        measure_faithfulness(Keyword(), SHORT, ["honest"], plot=tmp_path / "curves.txt")
    assert not list(tmp_path.iterdir())
