"""A column of labels, as people write them, turned into targets."""

import logging
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import (
    MULTI_LABEL,
    POLARITY,
    POLARITY_WORDS,
    REGRESSION,
    SENTIMENTS,
    SINGLE_LABEL,
    ProblemType,
)
from hf_ksent.tables.cells import fold, shorten

logger = logging.getLogger(__name__)

# Not "none", which is a class in many data sets.
MISSING = {"", "-", "na", "n/a", "<na>", "nan", "null", "#n/a", "#div/0!", "#name?", "#num!", "#ref!", "#value!"}
SCALES = (5, 10, 100)
LUKEWARM = 3 / 5  # of the scale

_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?")
_STARS = re.compile(
    r"(?:(?:별[점표]?|평점|rated|[★☆⭐\ufe0f]+) ?:? ?)?(?:총? ?\d+ ?[점개]? ?(?:만점에?|만점 ?중에?|중에?) ?)?"
    r"(?:별 ?|[가-힣 ]{1,8}(?=\(\d점\)))?\(?(\d{1,3}(?:[.,]\d\d?|\.\d+)?) ?(?:점|개|성|stars?|[★⭐]\ufe0f?)? ?"
    r"(?:(?:/|out of) ?\d+(?:\.0)? ?(?:점 ?(?:만점)?|stars?)?|\(\d+ ?점 ?만점\)|\([가-힣 ]{1,10}\))?\)?"
)
_GRADE = r"(?:매우 ?|아주 ?|약간 ?)?(?:만족|불만족?|보통|좋음|나쁨)"
_WORDED_STARS = re.compile(  # a survey's scale, and what Google Play reads aloud
    rf"(\d\d?) ?점? ?[-:.]? ?{_GRADE}|{_GRADE} ?\((\d\d?)\)|별표 \d+개 만점에 (\d(?:\.\d)?)개를 받았습니다\.?"
)
_NO_RATING = re.compile(r"(?:평가|별점|평점)? ?(?:없음|안 ?함)|미(?:평가|입력|작성)|무응답|no rating|not rated|unrated")
_COUNTED = {"한": "1", "두": "2", "세": "3", "네": "4", "다섯": "5"}
_STAR_SIGNS = re.compile(r"[★⭐☆½\ufe0f 1⁄2]+")  # NFKC spells ½ as 1⁄2
_SEPARATOR = re.compile(r"[,|;]")


@dataclass(frozen=True)
class LabelOptions:
    """How to read labels from a table. What is None is worked out from the data."""

    text_column: str | Sequence[str] | None = None  # several are read together
    label_column: str | None = None
    sheet: str | None = None
    labels: Literal["auto", "classes", "stars", "multi-label", "regression"] = "auto"
    star_threshold: float | None = None  # above it is positive, below it negative, on it left out
    delimiter: str | None = None
    encoding: str | None = None
    header_row: int | None = None


@dataclass(frozen=True)
class Labels:
    rows: list[int]  # the cells that gave a target
    targets: np.ndarray  # one for each of `rows`, shaped as in Examples
    names: list[str]
    problem_type: ProblemType
    reading: str  # for the user: what the cells were taken for
    on_threshold: int = 0
    remark: str = ""  # for the user: what they may have meant otherwise


def _star_value(text: str) -> float | None:
    """The rating that folded text states: NaN if it is blank, None if it is no rating."""
    if text in MISSING or _NO_RATING.fullmatch(text):
        return math.nan
    if match := re.fullmatch(r"별 ?(한|두|세|네|다섯) ?개", text):
        text = _COUNTED[match[1]]
    elif match := _WORDED_STARS.fullmatch(text):
        text = "".join(match.groups(""))
    if text[0] in "★⭐☆" and _STAR_SIGNS.fullmatch(text) and not re.search(r"\d", text.replace("1⁄2", "")):
        return text.count("★") + text.count("⭐") + text.count("1⁄2") / 2
    number = match[1].replace(",", ".") if (match := _STARS.fullmatch(text)) else text
    return float(number) if _NUMBER.fullmatch(number) and 0 <= float(number) <= SCALES[-1] else None


def is_rating(cell: Any) -> bool:
    """Whether a cell could be a rating. A blank one could."""
    return _star_value(fold(cell)) is not None


def parse_stars(cells: Iterable[Any]) -> np.ndarray:
    """Ratings such as 4, '4.5', '5점', '8/10' or '★★★★☆' as floats, with NaN where a cell is blank."""
    texts = [fold(cell) for cell in cells]
    values = {text: _star_value(text) for text in dict.fromkeys(texts)}
    for text, value in values.items():
        if value is None:
            raise KsentError(
                f"{shorten(text)} in row {texts.index(text) + 1:,} of the data is not a rating. "
                "Write it like 4, 4.5, 5점 or ★★★★☆, or leave it blank."
            )
    return np.array([values[text] for text in texts], dtype=float)


def read_ratings(cells: Iterable[Any]) -> np.ndarray:
    """Reviewers' stars, with NaN for each row that has none: a blank, a stray word, or 0 on the scale of 1 to 5."""
    texts = [fold(cell) for cell in cells]
    values = {text: _star_value(text) for text in dict.fromkeys(texts)}
    stars = np.array([values[text] for text in texts], dtype=float)  # None becomes NaN
    if strays := [text for text in texts if values[text] is None]:
        logger.info(f"{len(strays):,} row(s) have no stars, for a cell such as {shorten(strays[0])}.")
    if np.nanmax(stars, initial=0) <= SCALES[0] and (zeros := stars == 0).any():
        logger.info(f"{zeros.sum():,} row(s) have 0 stars, which on a scale from 1 means no rating.")
        stars[zeros] = np.nan
    return stars


def star_threshold(stars: np.ndarray) -> float:
    """Half of the scale that the ratings are on: 2.5 out of 5, 5 out of 10, 50 out of 100."""
    highest = np.nanmax(stars, initial=0)
    return next((scale for scale in SCALES if highest <= scale), SCALES[-1]) / 2


def _canonical(cell: Any) -> str:
    """One spelling for each label, so that 1, 1.0 and "1" are the same. A missing label is the empty string."""
    text = fold(cell)
    if _NUMBER.fullmatch(text) and float(text).is_integer():
        return str(int(float(text)))
    return "" if text in MISSING else text


def _parts(value: str) -> set[str]:
    """The labels in '0,6,10', 'a|b' or a list written out."""
    listed = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    if listed != value and not _SEPARATOR.search(listed) and re.fullmatch(r"[\d ]+", listed):  # NumPy's [0 6 10]
        listed = listed.replace(" ", ",")
    return {_canonical(part.strip(" '\"")) for part in _SEPARATOR.split(listed)} - {""}


def _in_order(names: set[str]) -> list[str]:
    return sorted(names, key=float) if all(map(_NUMBER.fullmatch, names)) else sorted(names)


def polarity_names(values: set[str]) -> dict[str, str] | None:
    """Our name for each value, if the values are some spelling of negative, neutral and positive."""
    codes = {"-1": "negative", "0": "neutral"} if "-1" in values else {"0": "negative"}
    spellings = {**POLARITY_WORDS, **codes, "1": "positive"}
    return {value: spellings[value] for value in values} if values <= spellings.keys() else None


def _are_stars(counts: Counter[str], rated: bool, unnamed: bool) -> bool:
    ratings = {value: stars for value in counts if (stars := _star_value(value)) is not None and not math.isnan(stars)}
    if sum(counts[value] for value in ratings) <= counts.total() / 2:  # a stray cell is named later
        return False
    if any(re.search(r"[★☆⭐점별]|star", value) for value in ratings):
        return True
    lowest, highest = min(ratings.values()), max(ratings.values())
    if rated:
        return highest > 1 or lowest == 1  # not 0 and 1, nor probabilities
    # Without a name to go by: classes are counted from 0, and ratings are not.
    in_halves = all(re.fullmatch(r"\d+(?:[.,][05])?", value) for value in ratings)
    return unnamed and in_halves and lowest > 0 and 4 <= highest <= 10


def _guess_kind(counts: Counter[str], rated: bool, unnamed: bool) -> str:
    if _are_stars(counts, rated, unnamed):
        return "stars"
    if all(map(_NUMBER.fullmatch, counts)):
        return "classes" if all(float(value).is_integer() for value in counts) else "regression"
    # A comma alone proves nothing ("arts, crafts"): some part has to turn up in different company.
    parts = Counter(part for value in counts for part in _parts(value))
    lists = all(value.startswith("[") and value.endswith("]") for value in counts)
    piped = any("|" in value for value in counts)
    return "multi-label" if lists or piped or max(parts.values(), default=0) > 1 else "classes"


def _from_stars(values: list[str], given: float | None, neutral: bool) -> Labels:
    stars = parse_stars(values)
    if np.nanmax(stars, initial=0) == SCALES[0]:  # not rated; but 0 is the worst of 0 to 4, and of 0 to 10
        stars[stars == 0] = np.nan
    threshold = star_threshold(stars) if given is None else given
    top = round(2 * threshold * LUKEWARM)
    lukewarm = (threshold <= stars) & (stars <= top) & (given is None)
    if neutral and lukewarm.any():
        rows = np.flatnonzero(~np.isnan(stars))
        reading = f"stars (below {threshold:g} negative, above {top} positive, and {lukewarm.sum():,} row(s) neutral)"
        targets = (stars[rows] >= threshold).astype(int) + (stars[rows] > top)
        return Labels(rows.tolist(), targets, SENTIMENTS, SINGLE_LABEL, reading)
    rows = np.flatnonzero(~np.isnan(stars) & (stars != threshold))
    reading = f"stars (above {threshold:g} positive, below it negative)"
    targets = (stars[rows] > threshold).astype(int)
    remark = ""
    if count := lukewarm[rows].sum():
        remark = (
            f"{count:,} row(s) with {top} out of {2 * threshold:g} count as positive, though most such texts complain. "
            f"To leave them out, pass `star_threshold={top}`."
        )
    return Labels(rows.tolist(), targets, POLARITY, SINGLE_LABEL, reading, int((stars == threshold).sum()), remark)


def _from_classes(values: list[str], rows: list[int], column: str, guessed: bool) -> Labels:
    distinct = set(values) - {""}
    if guessed and len(distinct) > max(20, len(rows) / 2):
        raise KsentError(
            f"The column '{column}' has {len(distinct):,} different values in {len(rows):,} rows, too many for "
            "classes. Name another with `label_column`, or pass `labels='regression'`."
        )
    numbered = all(map(_NUMBER.fullmatch, distinct))
    renamed = polarity_names(distinct) if guessed or not numbered else None
    names = sorted({*POLARITY, *renamed.values()}) if renamed else _in_order(distinct)
    index = {value: names.index(renamed[value] if renamed else value) for value in distinct}
    targets = np.array([index[values[row]] for row in rows])
    # The counts show up a misspelt label, which would otherwise pass as a class of its own.
    sizes = sorted(zip(np.bincount(targets, minlength=len(names)).tolist(), names, strict=True))
    listed = ", ".join(f"{size:,} {shorten(name)}" for size, name in sizes[:10])
    reading = f"{len(names)} classes: {listed}{', ...' if len(names) > 10 else ''}"
    if guessed and numbered and not renamed and all(map(is_rating, distinct)):
        reading += " (if they are ratings, pass `labels='stars'`)"
    return Labels(rows, targets, names, SINGLE_LABEL, reading)


def _from_sets(values: list[str], rows: list[int]) -> Labels:
    parts = {value: _parts(value) for value in set(values)}
    names = _in_order(set().union(*parts.values()))
    index = {name: position for position, name in enumerate(names)}
    targets = np.zeros((len(rows), len(names)), dtype=np.float32)
    for target, row in zip(targets, rows, strict=True):
        target[[index[part] for part in parts[values[row]]]] = 1
    untagged = sum(not parts[values[row]] for row in rows)
    remark = f'{untagged:,} row(s) have no label, which is read as "none of these".' if untagged else ""
    return Labels(rows, targets, names, MULTI_LABEL, f"{len(names)} labels, any number to a text", remark=remark)


def _from_numbers(values: list[str], rows: list[int], column: str) -> Labels:
    numbers = [float(values[row]) if _NUMBER.fullmatch(values[row]) else _star_value(values[row]) for row in rows]
    for row, number in zip(rows, numbers, strict=True):
        if number is None or not math.isfinite(number):
            raise KsentError(
                f"{shorten(values[row])} in row {row + 1:,} of the data is not a number, which regression needs. "
                "Mend it or leave it blank."
            )
    return Labels(rows, np.array(numbers, dtype=np.float32)[:, None], [column], REGRESSION, "numbers to regress on")


def read_labels(
    cells: Sequence[Any],
    column: str,
    options: LabelOptions,
    rated: bool,
    unnamed: bool,
    skipped: Collection[int] = (),
    neutral: bool = False,
) -> Labels:
    """Targets from a column, but for the rows `skipped`.

    `rated`: its name says that it holds ratings. `unnamed`: the file has no header. `neutral`: the model has such a
    label, which the middle rating then gets.
    """
    values = ["" if row in skipped else _canonical(cell) for row, cell in enumerate(cells)]
    rows = [row for row, value in enumerate(values) if value]
    if not rows:
        raise KsentError(f"The column '{column}' holds no labels. Fill it in, or name another with `label_column`.")
    kind: str = options.labels
    if kind == "auto" and options.star_threshold is not None:
        kind = "stars"
    elif kind == "auto":
        kind = _guess_kind(Counter(values[row] for row in rows), rated, unnamed)
    if kind == "stars":
        return _from_stars(values, options.star_threshold, neutral)
    if kind == "regression":
        return _from_numbers(values, rows, column)
    # A spreadsheet's error, such as #REF!, hides what the cell was.
    blank = [row for row, cell in enumerate(cells) if not (values[row] or row in skipped or fold(cell).startswith("#"))]
    if kind == "multi-label":
        return _from_sets(values, sorted(rows + blank))
    labels = _from_classes(values, rows, column, guessed=options.labels == "auto")
    if blank and options.labels == "auto" and not set(labels.names) <= set(SENTIMENTS):
        return replace(labels, remark="If a blank label means \"none of these\", pass `labels='multi-label'`.")
    return labels
