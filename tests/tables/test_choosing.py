"""Columns and sheets are chosen on what their cells show, or the user is asked."""

import logging

import pandas as pd
import pytest
from xlsxwriter import Workbook

from hf_ksent import KsentError
from hf_ksent.tables.columns import find_rating_column, find_text_column, find_text_columns, texts_of
from hf_ksent.tables.dates import find_date_column
from hf_ksent.tables.reading import open_table, sheet_names

REVIEWS = ["국물이 진해서 또 시켰어요", "뚜껑이 깨져서 왔네요", "생각보다 작지만 쓸만함", "다시는 안 삽니다"]
OTHERS = ["색이 화면과 같아요", "끈이 금방 풀려요", "선물했더니 좋아하네요", "설명서가 없어서 헤맸다"]
THANKS = ["이용해 주셔서 감사합니다", "불편을 드려 죄송합니다", "더 노력하겠습니다", "고객님, 바로 교환해 드릴게요"]
CHATTY = ["또 시켜 주세요^^", "새것으로 보내 드렸어요", "큰 것도 있어요", "아쉽네요ㅠㅠ"]
COURTEOUS = ["맛있게 드셨다니 기뻐요", "새것으로 보내 드릴게요", "좋은 하루 되세요", "고객센터로 연락 주세요"]
ENGLISH = [
    "The soup was rich and warm",
    "It came with a broken lid",
    "Small but it does the job",
    "I will not buy again",
]
PRODUCTS = ["전기 담요 싱글 그레이", "제주 망고 2kg 가정용", "와이드 청 바지", "무선 청소기 거치대 포함"]
STARS, OTHER_STARS = [5, 1, 4, 2], [3, 5, 5, 4]
DAYS, OTHER_DAYS = [f"2024-05-0{day}" for day in range(1, 5)], [f"2024-04-0{day}" for day in range(1, 5)]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ({"손님 말씀": REVIEWS}, {"내용": THANKS}),
        ({"손님 말씀": REVIEWS}, {"comment": THANKS[:1] * 4}),
        ({"고객의 소리": REVIEWS}, {"답변 내용": CHATTY}),
        ({"손님 말씀": REVIEWS}, {"사장님 댓글": CHATTY}),
        ({"불만 사항": REVIEWS}, {"답글": CHATTY}),
        ({"content": REVIEWS}, {"replyContent": CHATTY}),
        ({"리뷰": REVIEWS}, {"댓글": CHATTY}),
        ({"리뷰": ["굿", "최고", "별로", "짱"]}, {"판매자 답변": CHATTY}),
        ({"원문": REVIEWS}, {"review": ENGLISH}),
        ({"review_ko": REVIEWS}, {"text": ENGLISH}),
        ({"남긴 말": REVIEWS}, {"리뷰": [12, 7, 301, 5]}),
        ({"남긴 말": REVIEWS}, {"리뷰": ["작성완료", "미작성"] * 2}),
        ({"남긴 말": REVIEWS}, {"message": ["success"] * 4}),
        ({"남긴 말": REVIEWS}, {"message": ["정상 처리되었습니다"] * 4}),
        ({"남긴 말": REVIEWS}, {"content": [f"https://example.com/photos/{n}.jpg" for n in range(4)]}),
        ({"column2": REVIEWS}, {"column1": PRODUCTS}),
        ({"답변": REVIEWS}, {"질문": ["어떠셨나요?"] * 4}),
        ({"리뷰상세내용": REVIEWS}, {"관련리뷰상세내용": OTHERS, "리뷰구분": ["일반", "한달사용"] * 2}),
        ({"리뷰내용": REVIEWS}, {"비고": OTHERS}),
        ({"불편 사항": REVIEWS}, {"상담원 의견": COURTEOUS}),
        ({"작성 글": REVIEWS}, {"후기 댓글": COURTEOUS}),
        ({"평가": ["핏 최고", "배송 느림", "너무 비쌈", "무난"]}, {"답변": COURTEOUS}),
        ({"text": ENGLISH}, {"메모": ["확인했음"] * 4}),
        ({"사장님께 한마디": REVIEWS}, {"품목": PRODUCTS}),
        ({"리뷰": ["굿", "굿", "최고", "굿"]}, {"품목": PRODUCTS}),
        ({"헤드라인": ["수출 회복 조짐", "환율 급등 우려", "공장 가동 중단", "실적 반등"]}, {"날짜": DAYS}),
        ({"단어": ["행복", "슬픔", "기쁨", "분노"]}, {"label": [1, 0, 1, 0]}),
        ({"매장 후기": REVIEWS}, {"비고": OTHERS}),
        ({"업체 후기": REVIEWS}, {"품목": PRODUCTS}),
        ({"원문": REVIEWS}, {"후기 요약": OTHERS, "리뷰 키워드": CHATTY}),
        ({"평가": REVIEWS}, {"리뷰어": ["너무졸려요", "ㅋㅋ맨", "잘먹었다", "좋은하루"]}),
        ({"본문": REVIEWS}, {"리뷰 제목": OTHERS}),
        ({"리뷰": ["빠른 배송 감사합니다", "잘 쓸게요 감사합니다"] * 2}, {"상품": PRODUCTS}),
    ],
)
def test_the_customers_column_is_taken(right, wrong):
    for columns in ({**right, **wrong}, {**wrong, **right}):
        assert [find_text_column(pd.DataFrame({"별점": STARS, **columns}))] == list(right)


@pytest.mark.parametrize(
    "columns",
    [
        {"고객 리뷰": REVIEWS, "댓글": CHATTY},
        {"리뷰": REVIEWS, "후기": OTHERS},
        {"손님 말씀": REVIEWS, "댓글": CHATTY},
        {"질문": REVIEWS, "답변": CHATTY},
        {"평가": REVIEWS, "내용": COURTEOUS},
        {"매장에 바라는 점": REVIEWS, "비고": OTHERS},
        {"별점": STARS, "판매자 답글": CHATTY},
        {"리뷰": [None] * 4, "비고": OTHERS},
        {"별점": STARS, "댓글": THANKS},
        {"별점": STARS, "리뷰": [12, 7, 301, 5]},
        {"번호": STARS, "상태": ["배송완료"] * 4},
        {"번호": STARS, "품목": PRODUCTS},
    ],
)
def test_weak_evidence_is_a_question_with_samples(columns):
    with pytest.raises(KsentError, match=r"Cannot tell which column holds the texts: '.*' \(.*`text_column`"):
        find_text_column(pd.DataFrame(columns))


def test_a_title_and_a_body(caplog):
    frame = pd.DataFrame({"제목": [*OTHERS[:3], REVIEWS[3]], "내용": [None, *REVIEWS[1:]]})
    with caplog.at_level(logging.INFO, "hf_ksent"):
        logging.getLogger("hf_ksent").addHandler(caplog.handler)
        assert find_text_columns(frame) == ["내용"]
    assert "'제목' is not read, though some rows have no other text" in caplog.text
    texts = texts_of(frame, find_text_columns(frame, ["1", "내용"]))
    assert texts == [OTHERS[0], f"{OTHERS[1]}\n{REVIEWS[1]}", f"{OTHERS[2]}\n{REVIEWS[2]}", REVIEWS[3]]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("총점", "배송만족도"), ("전체 평점", "맛별점"), ("종합점수", "가성비 별점"), ("별점", "평점(배송)"),
        ("구매자평점", "상품 평균 평점"), ("내 별점", "상품평점"), ("rating_overall", "room_rating"),
        ("score", "helpful_score"),
        ("im:rating.label", "im:voteSum.label"), ("평점(5점 만점)", "만족도"), ("전반적 만족도", "직원 만족도"),
    ],
)  # fmt: skip
def test_the_overall_rating_is_taken(right, wrong):
    assert find_rating_column(pd.DataFrame({wrong: OTHER_STARS, right: STARS, "리뷰": REVIEWS})) == right


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("작성일", "상품등록일"), ("등록일", "제품 출시일"), ("날짜", "가입일"), ("리뷰일", "주문일"),
        ("at", "repliedAt"),
        ("등록일시", "답변 작성일"), ("리뷰등록일", "베스트리뷰선정일시"), ("date", "product_created_at"),
        ("created_at", "updated_at"), ("상품평 등록일", "구매일"), ("날짜", "매장 등록일"),
        ("구매후기 작성일", "결제일"),
    ],
)  # fmt: skip
def test_the_reviews_own_date_is_taken(right, wrong):
    assert find_date_column(pd.DataFrame({wrong: OTHER_DAYS, right: DAYS})) == right


def test_a_version_or_a_fraction_is_no_date():
    columns = {"reviewCreatedVersion": ["24.3.1", "24.3.2"] * 2, "별점": ["4/5", "1/5"] * 2}
    assert find_date_column(pd.DataFrame(columns)) is None
    assert find_date_column(pd.DataFrame({**columns, "at": DAYS})) == "at"
    assert find_date_column(pd.DataFrame({**columns, "날짜": ["03-01", "11-20"] * 2})) == "날짜"


def test_ratings_and_dates_that_are_unclear():
    assert find_rating_column(pd.DataFrame({"맛별점": STARS, "배달별점": OTHER_STARS, "리뷰": REVIEWS})) is None
    assert find_date_column(pd.DataFrame({"상품등록일": DAYS})) is None
    with pytest.raises(KsentError, match=r"'별점' \('5'\), '평점' \('3'\).*`rating_column`"):
        find_rating_column(pd.DataFrame({"별점": STARS, "평점": OTHER_STARS}))
    with pytest.raises(KsentError, match=r"'주문일' \('2024-05-01'\), '배송일'.*`date_column`"):
        find_date_column(pd.DataFrame({"주문일": DAYS, "배송일": OTHER_DAYS}))


def workbook(path, sheets):
    with Workbook(path) as book:
        for name, columns in sheets.items():
            sheet = book.add_worksheet(name)
            for position, (title, cells) in enumerate(columns.items()):
                sheet.write_column(0, position, [title, *cells])
    return path


@pytest.mark.parametrize(
    "other",
    [
        {"집계": {"상품명": PRODUCTS, "평점": STARS, "리뷰": [12, 7, 301, 5]}},
        {"안내": {"항목": ["별점", "리뷰"], "내용": ["1점부터 5점까지입니다", "고객이 쓴 글입니다"]}},
        {"Sheet1": {"이 파일은 매주 갱신됩니다": []}},
        {"답글": {"번호": STARS, "내용": COURTEOUS}},
        {"응대": {"번호": STARS, "내용": THANKS}},
        {"상품": {"번호": STARS, "내용": PRODUCTS}},
    ],
)
def test_the_sheet_of_reviews_is_taken(tmp_path, other):
    path = workbook(tmp_path / "a.xlsx", {**other, "원본": {"주문": STARS, "남긴 말": REVIEWS}})
    assert (open_table(path).sheet, sheet_names(path)) == ("원본", [*other, "원본"])


@pytest.mark.parametrize("second", [{"주문": STARS, "남긴 말": OTHERS}, {OTHERS[0]: OTHERS[1:]}])
def test_two_sheets_of_reviews_are_a_question(tmp_path, second):
    path = workbook(tmp_path / "a.xlsx", {"가": {"별점": STARS, "리뷰": REVIEWS}, "나": second})
    with pytest.raises(KsentError, match=rf"'가' \('{REVIEWS[0]}'\), '나' \('{OTHERS[0]}'\).*`sheet`"):
        open_table(path)
    assert open_table(path, names=["리뷰"]).sheet == "가"
