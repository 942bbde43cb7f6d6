"""What the names of columns suggest. A name is a hint, which the cells have to bear out."""

import re
from typing import Any

from hf_ksent.tables.cells import fold

# As `name_key` spells them.
REVIEW_NAMES = (
    *("리뷰", "리뷰내용", "리뷰상세내용", "리뷰본문", "후기", "후기내용", "구매후기", "구매평", "상품평", "한줄평"),
    *("감상평", "문장", "텍스트", "text", "review", "reviews", "reviewtext", "reviewbody", "document", "sentence"),
)
TEXT_NAMES = (
    *REVIEW_NAMES,
    *("댓글", "댓글내용", "내용", "본문", "의견", "코멘트"),
    *("comment", "comments", "content", "contents", "body", "feedback", "message"),
)
LABEL_NAMES = (
    *("라벨", "레이블", "감성", "감정", "긍부정", "정답"),
    *("label", "labels", "sentiment", "polarity", "emotion", "emotions", "class", "target"),
)
RATING_NAMES = ("별점", "평점", "총점", "rating", "ratings", "stars", "star", "만족도", "점수", "score")
USUAL_NAMES = frozenset(TEXT_NAMES + LABEL_NAMES + RATING_NAMES)

# These are searched for in a name's key.
TEXT_HINT = re.compile("|".join((*TEXT_NAMES, "고객의?소리", "한마디", "소감", "사용기", "^voc")))
TITLE = re.compile("제목|타이틀|헤드라인|title|headline|subject")
DIGEST = re.compile("요약|키워드|태그|summary|keyword|tags?$")
REPLY = re.compile(
    "답글|대댓글|회신|repl[yi]"
    "|(사장님|판매자|관리자|운영자|업체|seller|owner|developer)"
    "(?!에게|께|.*(리뷰|후기|평가|review)$)"  # not 사장님께 한마디, or 업체 후기
)
# The shop's in most exports, but the customer's in a survey or a forum.
ANSWER = re.compile(
    "답변|댓글|담당자|상담[사원]|운영팀|호스트|스토어|매장|가게|^md|^cs|^(처리|조치|응대)|response|answer|admin|store|host"
)
# Columns that hold words, but not opinions.
NO_OPINION = re.compile(
    "(상품|품명|옵션|주소|작성자|리뷰어|이름|닉네임|배송(메모|메[시세]지|요청사항)|(상품|제품)(설명|정보)"
    "|product|name|nm|nick|^user|reviewer|address|author|url|deliverymessage|productdescription)$"
)
_OVERALL = "전체|종합|전반적?인?|총점|^총|overall|total"
_WHOLE = re.compile(f"{_OVERALL}|^내|나의|구매자?|고객|사용자|작성자|리뷰|후기|평가|reviews?|user|customer|given")
_PART = re.compile(
    "배송|배달|맛|^양|가격|품질|서비스|청결|위치|시설|친절|포장|사이즈|디자인|평균|판매자|가게|매장|도움|감성"
    "|taste|delivery|shipping|price|quality|service|clean|location|portion|avg|average|seller|helpful|sentiment"
)


def name_key(name: Any) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", fold(name))


def numbered_name(position: int) -> str:
    """The name of a column that has none in the file. Positions count from 1."""
    return f"column{position}"


def is_unnamed(column: str) -> bool:
    return re.fullmatch(r"column\d+", column) is not None


def is_rating_name(column: str) -> bool:
    """Also for longer names, such as 구매자평점, star_rating, rating_overall, rating.value or 별점(5점 만점)."""
    key = name_key(re.sub(r"\(.*\)|\.(label|value)$", "", fold(column)))
    return key.endswith((*RATING_NAMES, "만족", "overall")) or re.sub(_OVERALL, "", key).endswith(RATING_NAMES)


def rating_rank(column: str) -> int | None:
    """How surely a rating's name means the whole review, from 0 (surest). None: it means a part, or an average."""
    key = name_key(column)
    if _PART.search(key):
        return None
    is_plain = not re.sub(
        "|".join((*sorted(RATING_NAMES, key=len, reverse=True), r"만족|\d+점?|만점")), "", _WHOLE.sub("", key)
    )
    if not is_plain:
        return 3
    return 0 if re.search(_OVERALL, key) else 1 if re.search("별점|평점|rating|star", key) else 2
