"""Real Spark and Ray. These take a minute and need Java, so they run only by name: pytest tests/clusters"""

import shutil

import pyarrow as pa
import pytest
from benchmarks.local_clusters import local_ray, local_spark
from support import TEXTS

import hf_ksent
from hf_ksent.ray import Labeller
from hf_ksent.spark import sentiment

ODD = [None, "", "最悪でした"]
CELLS = [*ODD, *TEXTS, "정말 재밌어요 " * 50_000]


@pytest.fixture
def own_model(trained_folder, tmp_path):
    return shutil.copytree(trained_folder, tmp_path / "model")


def expected(model):
    predictions = hf_ksent.load(model, "onnx").predict(CELLS[len(ODD) :])
    judged = [(each["label"], pytest.approx(each["score"], abs=1e-5)) for each in predictions]
    return [(None, None), (None, None), ("unreadable", None), *judged]


def test_spark(own_model):
    with local_spark(2) as spark:
        reviews = spark.createDataFrame(list(enumerate(CELLS)), "row int, review string")
        for model in ("ksent-textcnn", own_model):
            answers, labelled = expected(model), reviews.withColumn("result", sentiment("review", model))
            if model == own_model:
                shutil.rmtree(own_model)  # the executors must not need it
            rows = labelled.select("row", "result.label", "result.score").collect()
            assert [row[1:] for row in sorted(rows)] == answers
        odd = spark.sql("select cast(x'eca28bed' as string) as broken, 5 as number, null as nothing")
        broken, number, nothing = odd.select(*(sentiment(odd[name]) for name in odd.columns)).first()
        assert broken.score > 0 and number.score > 0 and nothing is None


def test_ray(own_model):
    def answers(labelled):
        return [
            (row["sentiment"], row["confidence"]) for row in sorted(labelled.take_all(), key=lambda row: row["row"])
        ]

    with local_ray(2) as ray:
        table = pa.table({"row": range(len(CELLS)), "review": CELLS})
        reviews = ray.data.from_arrow([table[:2], table[2:]])  # the first block gets only nulls
        labelled = reviews.map_batches(Labeller, fn_constructor_kwargs={"column": "review"}).materialize()
        assert answers(labelled) == expected("ksent-textcnn")
        assert pa.concat_tables(ray.get(labelled.to_arrow_refs())).schema.field("confidence").type == pa.float64()

        own, labeller = expected(own_model), Labeller("review", own_model)
        shutil.rmtree(own_model)  # the workers must not need it
        for batch_format in ("numpy", "pyarrow", "pandas"):
            labels = (
                reviews.map_batches(labeller, batch_format=batch_format)
                .materialize()
                .map_batches(lambda batch: batch, batch_format="pyarrow")
            )
            assert answers(labels) == own
