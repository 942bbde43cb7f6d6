"""What the cells of a column show it to be."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from hf_ksent.tables.cells import fold, is_blank
from hf_ksent.tables.labels import is_rating
from hf_ksent.tables.names import (
    ANSWER,
    DIGEST,
    LABEL_NAMES,
    NO_OPINION,
    RATING_NAMES,
    REPLY,
    REVIEW_NAMES,
    TEXT_HINT,
    TEXT_NAMES,
    TITLE,
    name_key,
)

SAMPLE_CELLS, SAMPLE_CHARACTERS = 200, 300

_HANGUL = re.compile("[가-힣ㄱ-ㅣ]")
# A verb's ending, or what only talk has. The names of products, places and people have neither.
_KOREAN_SENTENCE = re.compile(
    "[어아해세네예에워려져여와봐돼나까고구데지래게서든걸군셔쳐커퍼써싸빠러겨줘뻐][요용]|[라켜펴내차파매짜가]요"
    "|니다|[았었였했겠]"
    "|[는은른싼쁜한큰운]데|지만|[있없좋않같싫][다고음네어아는은습]|[한는된하이]다(?![가-힣])"
    "|[함됨듯죠](?![가-힣])|너무|정말|진짜|[ㅋㅎㅠㅜ]{2}"
)
# How a review ends that has no verb. A column's name may start so, as 만족 사유 does.
_VERDICT = re.compile(
    r"(?:굿|굳|짱|최고|대박|강추|비추|별로|최악|무난|실망|쏘쏘|빠름|느림|[예이나]쁨|비쌈|[까러마려]움"
    r"|\b(?:good|bad|so ?so)|[♡♥❤\U0001f300-\U0001faff])\W*$"
)
_NUMBERS = re.compile(r"[\d.,|:/ +-]*|\d(?:[\d.,:/ +\-년월일시분초원tz]|오[전후])*")
_CODE = re.compile(r"""\s*(?:https?://\S+\s*\Z|\[?\s*\{\s*["']|\[["'].*["'],\s*["'])""")  # a link, or JSON in a cell
_THANKS = re.compile(
    "고객님|회원님|소중한 ?(의견|리뷰|후기|시간)|(이용|구매|주문|방문|남겨|찾아|작성)해? ?주셔서|(리뷰|후기|의견) ?감사"
    "|(드려|끼쳐).{0,8}죄송|(노력|개선|보답|반영|확인|처리|검토|최선을 다)(하|하도록 하|해 ?드리)겠습니다"
    "|안녕하세요.{0,20}입니다|thank(s| you) for|we('re| are) sorry|we apologi[sz]e|dear ",
    re.IGNORECASE,
)
# Customers write these too, but not in most rows.
_COURTESY = re.compile(
    "감사(합니|해|드)|죄송|고객센터|드(릴게|릴께|렸|리겠|립니다|려요)"
    "|[찾와]아? ?주세요|[하오내되으]세요|셨(죠|군|다니|나|네)"
)


def is_sentence(cell: Any) -> bool:
    if not isinstance(cell, str):
        return False
    text = unicodedata.normalize("NFC", cell[:SAMPLE_CHARACTERS])
    if _HANGUL.search(text):
        return _KOREAN_SENTENCE.search(text) is not None
    return len(re.findall(r"(?<!\S)[^\W\d_]{2}", text)) >= 4


def is_verdict(cell: Any) -> bool:
    """Whether a cell is a review too short for a sentence, such as 가성비 최고 or 배송 빠름."""
    return isinstance(cell, str) and _VERDICT.search(fold(cell[:SAMPLE_CHARACTERS])) is not None


def is_value(cell: Any) -> bool:
    """Whether a filled cell is a number, a date or a rating, which neither a review nor a column's name is."""
    text = fold(cell[:SAMPLE_CHARACTERS] if isinstance(cell, str) else cell)
    return _NUMBERS.fullmatch(text) is not None or is_rating(text)


def _has_words(text: str) -> bool:
    """Emoji count, since some reviews have nothing else."""
    letters = len(re.findall(r"[^\W\d_]|[♡♥❤\U0001f300-\U0001faff]", text))
    return letters > len(re.findall(r"\d", text)) and not _CODE.match(text)


class Column:
    """A column's name, and the start of its first filled cells."""

    def __init__(self, name: str, cells: Iterable[Any]) -> None:
        self.name, self.key = name, name_key(name)
        filled = islice((cell for cell in cells if not is_blank(cell)), SAMPLE_CELLS)
        self.texts = [
            unicodedata.normalize("NFC", cell[:SAMPLE_CHARACTERS]) if isinstance(cell, str) else "" for cell in filled
        ]
        self.distinct = len(set(self.texts))
        self.has_words = self._share(_has_words) > 0.25
        self.repeats = self.distinct <= len(self.texts) / 2
        is_said = is_sentence if self.repeats else lambda text: is_sentence(text) or is_verdict(text)
        self.has_sentences = self.has_words and self._share(is_said) > 0.25
        self.is_named = self.key in TEXT_NAMES
        self.is_hinted = TEXT_HINT.search(self.key) is not None
        self.may_be_reply = ANSWER.search(self.key) is not None and not self.key.endswith(REVIEW_NAMES)

    def _share(self, test: Callable[[str], Any]) -> float:
        return sum(bool(test(text)) for text in self.texts) / max(len(self.texts), 1)

    @property
    def is_korean(self) -> bool:
        return self._share(_HANGUL.search) > 0.25

    @property
    def is_status(self) -> bool:
        """A few words over and over, such as 작성완료 or Y and N."""
        is_said = self.has_sentences or (self.is_named and self._share(is_verdict) > 0.25)
        return self.repeats and self.distinct <= 10 and len(self.texts) > 2 and not is_said

    @property
    def thanks_the_customer(self) -> bool:
        return self._share(_THANKS.search) > 0.5

    @property
    def is_courteous(self) -> bool:
        return self._share(lambda text: _COURTESY.search(text) or _THANKS.search(text)) > 0.5

    @property
    def is_reply(self) -> bool:
        """By a name that only a shop's column has, or by a doubtful name and a shop's tone."""
        return bool(REPLY.search(self.key) or (self.may_be_reply and self.is_courteous))

    @property
    def may_hold_opinions(self) -> bool:
        is_other = self.key in LABEL_NAMES + RATING_NAMES or NO_OPINION.search(self.key)
        return self.has_words and not (is_other or self.is_status or self.thanks_the_customer)

    @property
    def holds_opinions(self) -> bool:
        return self.has_sentences and self.may_hold_opinions


def _prefer(columns: list[Column], test: Callable[[Column], Any]) -> list[Column]:
    return [column for column in columns if test(column)] or columns


def _by_cells(columns: list[Column]) -> list[Column]:
    """Varied Korean sentences. A usual name keeps a column in whose texts are too short to judge, or yet to come."""
    found = [column for column in columns if column.may_hold_opinions or (column.is_named and not column.texts)]
    if any(column.texts and not column.is_reply for column in found):
        found = [column for column in found if not column.is_reply]
    found = _prefer(found, lambda column: column.has_sentences or column.is_named)
    most = max((column.distinct for column in found), default=0)

    def is_template(column: Column) -> bool:
        """Or the choices of a survey."""
        is_trusted = column.key in REVIEW_NAMES and column.distinct > 3
        return column.repeats and 0 < column.distinct * 3 <= most and not is_trusted

    found = [column for column in found if not is_template(column)]
    if any(column.has_sentences and column.is_korean for column in found):
        return [column for column in found if column.is_korean or not column.texts]
    return found


def _by_names(columns: list[Column]) -> list[Column]:
    """A name decides only between columns that the cells cannot tell apart."""
    for part in (TITLE, DIGEST):
        if any(column.texts and not part.search(column.key) for column in columns):
            columns = [column for column in columns if not part.search(column.key)]
    if not any(column.has_sentences for column in columns):
        return _prefer(_prefer(columns, lambda column: column.is_named), lambda column: column.is_hinted)
    if named := [column for column in columns if column.has_sentences and column.key in REVIEW_NAMES]:
        return named
    hinted = [column for column in columns if column.is_hinted and not column.may_be_reply]
    if not any(column.has_sentences and not column.is_courteous for column in hinted):
        return columns
    kept = [column for column in columns if column in hinted or column.is_named]  # an answer too, if it is 댓글
    return [column for column in kept if column.texts or column.key in REVIEW_NAMES]


def text_candidates(cells: Mapping[str, Iterable[Any]]) -> list[Column]:
    """The columns that may hold the reviews, once every rule has had its say. Only one is an answer."""
    columns = [Column(name, values) for name, values in cells.items()]
    if len(columns) == 1:
        return [column for column in columns if column.has_words or not column.texts]
    return _by_names(_by_cells(columns))
