import pytest

import hf_ksent
from hf_ksent.analysis.opinion_table import POLARITIES, OpinionCollector, OpinionTable, phrase_reader


def expressions(texts, label):
    collector = OpinionCollector(["overall"], phrase_reader(texts))
    for row, text in enumerate(texts):
        opinion = {"aspect": "overall", "label": label, "score": 1, "text": text, "start": 0, "end": len(text)}
        collector.add(row, [opinion])
    table = OpinionTable(collector, texts, hf_ksent.analyze)
    return [expression.text for expression in table.expressions(table.about(0, POLARITIES.index(label)), 5)]


@pytest.mark.parametrize(
    ("label", "topics", "verdict"),
    [("negative", ["고객센터", "환불"], "곰팡이"), ("positive", ["서비스", "색감"], "감동")],
)
def test_a_noun_is_listed_only_if_it_is_a_verdict_itself(label, topics, verdict):
    assert expressions([*topics, verdict] * 4, label) == [verdict]
