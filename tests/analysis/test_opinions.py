import json
import pickle
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from transformers import pipeline

import hf_ksent
from hf_ksent import KsentError
from hf_ksent.analysis.aspects import aspect_title, read_entries
from hf_ksent.analysis.opinions import Analyzer
from hf_ksent.core.labels import ASPECTS
from hf_ksent.evaluation.behaviours import load_opinion_cases

MIXED = "배송은 빠른데 품질은 별로예요"


def said(text, **options):
    return [(opinion["aspect"], opinion["label"]) for opinion in hf_ksent.analyze(text, **options)[0]["opinions"]]


def test_the_result_has_the_documented_shape_and_is_plain_json():
    [analysis] = hf_ksent.analyze(MIXED)
    assert json.loads(json.dumps(analysis)) == analysis
    scores = [opinion.pop("score") for opinion in analysis["opinions"]]
    assert analysis == {
        "label": "mixed",
        "score": min(scores),
        "opinions": [
            {"aspect": "delivery", "label": "positive", "text": "배송은 빠른데", "start": 0, "end": 7},
            {"aspect": "quality", "label": "negative", "text": "품질은 별로예요", "start": 8, "end": 16},
        ],
    }


@pytest.mark.parametrize(
    ("text", "opinions"),
    [
        ("하루 만에 왔어요", [("delivery", "positive")]),
        ("완전 바가지", [("price", "negative")]),
        ("최고예요", [("overall", "positive")]),
        ("😡", [("overall", "negative")]),
        ("맛은 그냥 보통이에요", [("taste", "neutral")]),
        ("어제 친구랑 방문했습니다", []),
        ("맛도 가격도 최고예요", [("price", "positive"), ("taste", "positive")]),
    ],
)
def test_opinions(text, opinions):
    assert said(text) == opinions


def test_spans_index_the_original_string():
    text = unicodedata.normalize("NFD", f"👨‍👩‍👧 {MIXED}😡<br>")
    opinions = hf_ksent.analyze(text)[0]["opinions"]
    assert [text[opinion["start"] : opinion["end"]] for opinion in opinions] == [each["text"] for each in opinions]
    assert [unicodedata.normalize("NFC", each["text"])[-3:] for each in opinions] == ["빠른데", "예요😡"]


def test_blank_and_unreadable_texts_have_a_flag_and_no_opinions():
    nothing = {"label": "neutral", "score": 0, "opinions": []}
    analyses = hf_ksent.analyze(iter(["", " \u200b", "<br>", "最悪でした"]))
    assert analyses == [nothing | {"blank": True}] * 3 + [nothing | {"unreadable": True}]
    assert hf_ksent.analyze([]) == []


def test_a_text_is_analysed_alike_alone_and_among_others_and_by_a_copy():
    texts = [case.text for case in load_opinion_cases()[:20]]
    together = pickle.loads(pickle.dumps(Analyzer())).analyze(texts)
    for text, analysis in zip(texts, together, strict=True):
        assert said(text) == [(opinion["aspect"], opinion["label"]) for opinion in analysis["opinions"]]


def test_the_end_of_a_text_beyond_the_models_length_is_still_read():
    [analysis] = hf_ksent.analyze("맛있어요 " * 3000 + "직원이 불친절해요")
    assert (analysis["truncated"], analysis["opinions"][-1]["aspect"]) == (True, "service")


def test_the_pipeline_gives_the_same_result():
    texts = [MIXED, "방은 깨끗하지만 너무 비싸요", ""]
    analyse = pipeline("opinion-analysis", model=hf_ksent.pretrained_path("ksent-aspects"))
    assert analyse(texts) == hf_ksent.analyze(texts)
    assert analyse(MIXED, aspects={"택배": ["배송"]})["opinions"][0]["aspect"] == "택배"


def test_analysing_imports_no_torch():
    code = "import sys, hf_ksent; assert hf_ksent.analyze('좋아요')[0]['opinions'] and 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_own_aspects_by_words_and_by_examples_come_before_the_built_in_ones(tmp_path):
    path = tmp_path / "aspects.yaml"
    path.write_text("배터리: 배터리, 고속 충전\n향: [향]\n기사님:\n  examples: [기사님이 친절해요]\n", encoding="utf-8")
    assert said("배터리가 오래가고 고속충전도 좋아요 근데 너무 비싸요", aspects=path) == [
        ("배터리", "positive"),
        ("배터리", "positive"),
        ("price", "negative"),
    ]
    assert said("향이 좋아요", aspects=path) == [("향", "positive")]
    assert "향" not in dict(said("방향 조절이 불편해요", aspects=path))
    assert said("기사님 너무 불친절하네요", aspects=path) == [("기사님", "negative")]
    assert Analyzer(aspects=path).aspect_names == ["배터리", "향", "기사님", *ASPECTS]


@pytest.mark.parametrize("name", ["배송", "Delivery", "delivery"])
def test_an_own_aspect_named_like_a_built_in_one_extends_it(name):
    aspects = {name: ["라이더"]}
    assert said("라이더가 불친절해요 하루 만에 왔어요", aspects=aspects) == [(name, "negative"), (name, "positive")]
    assert len(Analyzer(aspects=aspects).aspect_names) == len(ASPECTS)


def test_an_aspects_file_is_read_as_it_is_written(tmp_path):
    (tmp_path / "aspects.yaml").write_text("114: [010, 1:1, 1.10, off]\n택배: 상자，송장, 문 앞,\n", encoding="utf-8")
    assert [entry[:2] for entry in read_entries(tmp_path / "aspects.yaml")] == [
        *(("114", word) for word in ("010", "1:1", "1.10", "off")),
        *(("택배", word) for word in ("상자", "송장", "문 앞")),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: it needs"),
        ("- 배터리", "line 1: it needs"),
        ("가: [가격]\n나: [\n", "line 3"),
        ("가: [가격]\n나:\n", "line 2: '나' has no words"),
        ("가: [가격]\n나: []\n", "line 2: '나' has no words"),
        ("가:\n  words: [가격]\n  phrases: [싸요]\n", "line 3: '가' has the key 'phrases'"),
        ("가:\n  - 가격\n  - {a: b}\n", "line 3: '가' has an entry"),
        ("가: [가격]\n가: [값]\n", "line 2: the key '가' is given twice"),
        ("가: [가격]\n'': [값]\n", "line 2: '' is not a name"),
        ("가: [가격]\n전반: [값]\n", "line 2: '전반' is kept"),
    ],
)
def test_a_broken_aspects_file_is_refused_with_its_line(tmp_path, content, message):
    (tmp_path / "aspects.yaml").write_text(content, encoding="utf-8")
    with pytest.raises(KsentError, match=message):
        hf_ksent.analyze("좋아요", aspects=tmp_path / "aspects.yaml")


def test_models_in_the_wrong_place_are_refused():
    with pytest.raises(KsentError, match="need a `model` of negative and positive"):
        hf_ksent.analyze("좋아요", model="ksent-aspects")
    with pytest.raises(KsentError, match="must be aspects"):
        hf_ksent.analyze("좋아요", aspect_model="ksent-reviews")


def test_a_fine_tuned_aspect_model_takes_the_place_of_the_bundled_one(ksent, tmp_path):
    rows = [
        f"{start} {end},{label}" for label, start in [("battery", "배터리가"), ("screen", "화면이")] for end in ENDS
    ]
    (tmp_path / "clauses.csv").write_text("\n".join(["text,label", *rows]), encoding="utf-8")
    options = ["training.min_steps=40", "training.max_steps=40", "training.learning_rate=0.01"]
    result = ksent(
        "train", *options, "--init", "ksent-aspects", "--data", tmp_path / "clauses.csv", "--output", tmp_path / "own"
    )
    assert result.code == 0, result.err
    found = said("화면은 좋은데 배터리가 최악이에요", aspect_model=tmp_path / "own")
    assert found == [("screen", "positive"), ("battery", "negative")]


ENDS = [
    f"{degree} {verdict}" for degree in ("너무", "좀", "정말", "꽤") for verdict in ("좋아요", "별로", "최고", "나빠요")
]


def test_every_built_in_aspect_has_a_korean_title_of_its_own():
    assert hf_ksent.load("ksent-aspects", backend="auto").labels == ASPECTS
    assert len(np.unique([aspect_title(name, "ko") for name in ASPECTS])) == len(ASPECTS)
    assert (aspect_title("price", "ko"), aspect_title("price", "en"), aspect_title("own", "ko")) == (
        "가격",
        "price",
        "own",
    )
