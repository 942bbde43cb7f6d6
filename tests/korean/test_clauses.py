import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_ksent.korean.clauses import find_clauses


def clauses(text):
    return [text[start:end] for start, end, _ in find_clauses(text)]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    "marked",
    [
        "배송은 빠른데| 품질은 별로예요",
        "배송은빠른데|품질은별로예요",
        "맛있어요|양은적네요|또올게요",
        "방은 넓지만| 냄새가 나고| 직원은 친절했으나| 비쌉니다",
        "좀 비싸긴 하지만| 만족해요",
        "색은 예쁜 반면| 천이 얇음| 배송 굿| 포장 최악",
        "디자인 깔끔ㅎㅎ|소음 실화냐😡😡|교환 요청",
        "포장 꼼꼼|\n배송 늦음",
        "좋아요 ^^ 👍🏽| 그런데 비싸요",
        "장점: 가벼움| 단점: 배터리",
        "맛은 별로| 양은 많아요",
        "너무 맛있어서 또 시켰어요",
        "세일하면 다시 살게요",
        "비싸니까 안 사요",
        "잘 쓰고 있어요",
        "먹고 배탈 났어요",
        "좋다고 해서 샀어요",
        "광고 때문에 필요 없는 요금이 나가요",
        "맛, 양, 가격 모두 좋아요",
        "평점 4.5에 12,000원이면 괜찮죠",
        "배송이... 너무 ㅠㅠ 느려요",
        "쓰는데 문제 없어요",
        "끈적임 없이 스며들어요",
        "👍👍 좋아요",
        "😡",
    ],
)
def test_clauses(marked, form):
    marked = unicodedata.normalize(form, marked)
    assert clauses(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_markup_and_bullets_are_in_no_clause():
    assert clauses("<br>1. 핏 예쁨<br /><br>- 기장 애매&nbsp;<br>") == ["핏 예쁨", "기장 애매"]


def test_a_heading_reaches_the_later_items_of_its_list_only():
    text = "단점:\n무게\n소음\n\n그래도 만족"
    assert [(text[start:end], heading) for start, end, heading in find_clauses(text)] == [
        ("단점:\n무게", ""),
        ("소음", "단점:"),
        ("그래도 만족", ""),
    ]


PIECES = [
    "좋아요",
    "는데",
    "고",
    " ",
    "\n",
    "<br>",
    ".",
    "ㅎㅎ",
    "👍🏽",
    "단점:",
    "\u1100\u1161",
    "e\u0301",
    "\ud800",
    "맛",
    "1",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_spans_are_in_order_and_lose_no_syllable(text):
    spans = [(start, end) for start, end, _ in find_clauses(text)]
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert all("".join(clauses(text)).count(word) == text.count(word) for word in ("좋", "맛", "👍", "\u1161"))


@pytest.mark.parametrize("piece", ["가", " ", "ㅋ", "이...", "\n", "<", "단점:", "굿", "1", "\u1100\u1161"])
def test_a_long_run_of_one_thing_is_read_to_its_end(piece):
    text = piece * 50_000 + "좋아요"
    assert find_clauses(text)[-1].end == len(text)
