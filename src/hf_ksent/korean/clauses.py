"""Finding the clauses of a review as customers type it: with or without full stops, and with or without spaces."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from hf_ksent.korean.endings import CLOSING, UNFINISHED

LONGEST_UNFINISHED = 6  # characters that UNFINISHED needs to see
SHORTEST_LIST_ITEM = 5  # 맛, 양, 가격 모두 좋아요 is one clause

_SIGNS = r"[.!?~…,;^*)\]ㄱ-ㅣᆢ♡-♬☀-➿⭐。！？，～\u200d\ufe0f\U0001f000-\U0001faff]"
_BREAK = r"[\n\r]|<[Bb][Rr] ?/?>|&lt;br&gt;|_x000[Dd]_| [/|] "
_HEADING_WORDS = r"장점|단점|(?:좋은|좋았던|아쉬운|아쉬웠던|나쁜|불편한|불편했던) ?점|총평|결론"
_HEADING = rf"[\[<(]?(?:{_HEADING_WORDS}) ?(?:[:：\]>)-]|(?=[\n\r]))"
_PAUSE = r"(?:[!?…;^ㅎㅋㅠㅜㅡ♡-♬☀-➿⭐。！？\U0001f000-\U0001faff]|(?<!\d)[.,~，～]|[.,~](?!\d))"
# A clause keeps the signs that follow it. It never gives any back, so a search takes linear time.
_TAIL = rf"(?: {{0,3}}{_SIGNS})*+"
_BOUNDARY = re.compile(
    rf"(?P<heading>{_HEADING})(?:\s|{_BREAK})*+|(?:{CLOSING}){_TAIL}|(?P<pause>{_PAUSE}|{_BREAK}){_TAIL}"
    r"|(?<![긴는]) (?=(?:근데|그런데|하지만|다만|그러나|그래도|대신에?) )"
)
_UNFINISHED = re.compile(rf"{UNFINISHED} ?\Z")
_LETTER = re.compile(r"[가-힣A-Za-z]")
_EDGE = rf"(?:[\s/|]|{_BREAK}|&nbsp;)"
_LEADING = re.compile(rf"(?:{_EDGE}|[-•·.,]|\d\d?[.)](?!\d))*+")
_TRAILING = re.compile(rf"{_EDGE}\Z")
_CHARACTER = re.compile(r".[\u1160-\u11ff\u0300-\u036f]*", re.DOTALL)  # with what NFC may merge into it


class Clause(NamedTuple):
    start: int
    end: int
    heading: str = ""  # of the list that it is a later item of, such as 단점:


def _is_boundary(text: str, start: int, match: re.Match[str]) -> bool:
    if not (pause := match["pause"]):
        return True
    if pause in ",，" and match.start() - start < SHORTEST_LIST_ITEM:
        return False
    full_stop = pause in ".!?" and match.end() - match.start() == 1
    return full_stop or not _UNFINISHED.search(text, max(match.start() - LONGEST_UNFINISHED, start), match.start())


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    start = _LEADING.match(text, start, end).end()  # type: ignore[union-attr]
    while edge := _TRAILING.search(text, max(end - len("&lt;br&gt;"), start), end):
        end = edge.start()
    return start, end


def _composed_clauses(text: str) -> list[Clause]:
    cuts, headings = [0], [""]  # of each piece
    heading, letter = "", _LETTER.search(text)  # the first letter of the piece at hand
    for match in _BOUNDARY.finditer(text):
        if not letter:
            break
        if match["heading"]:  # it opens a clause, and colours those after it
            if letter.start() < match.start():
                cuts.append(match.start())
                headings.append("")
            heading, headings[-1], letter = match["heading"], "", _LETTER.search(text, match.end())
        elif letter.start() < match.end() and _is_boundary(text, cuts[-1], match):
            if not (letter := _LETTER.search(text, match.end())):
                break  # signs alone are no clause
            heading = "" if text.startswith("\n\n", match.end() - 1) else heading
            cuts.append(match.end())
            headings.append(heading)
    spans = (_trimmed(text, start, end) for start, end in pairwise([*cuts, len(text)]))
    return [Clause(*span, heading) for span, heading in zip(spans, headings, strict=True) if span[0] < span[1]]


def find_clauses(text: str) -> list[Clause]:
    """In order and without overlap, as offsets into `text` itself. A reason or a condition stays with its verdict."""
    if unicodedata.is_normalized("NFC", text):
        return _composed_clauses(text)
    # One character stands for each cluster of the original, so that offsets lead back to it.
    clusters = list(_CHARACTER.finditer(text))
    composed = "".join(unicodedata.normalize("NFC", cluster[0])[0] for cluster in clusters)
    offsets = [*(cluster.start() for cluster in clusters), len(text)]
    return [Clause(offsets[start], offsets[end], heading) for start, end, heading in _composed_clauses(composed)]
