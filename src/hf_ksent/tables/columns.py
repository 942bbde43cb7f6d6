"""Which column holds the texts, the labels and the ratings. Where the evidence is weak, the user is asked."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.tables.cells import cell_text, fold, is_blank, shorten
from hf_ksent.tables.evidence import Column, text_candidates
from hf_ksent.tables.labels import is_rating
from hf_ksent.tables.names import LABEL_NAMES, TEXT_NAMES, TITLE, name_key, rating_rank
from hf_ksent.tables.names import is_rating_name as is_rating_name
from hf_ksent.tables.names import is_unnamed as is_unnamed

logger = logging.getLogger(__name__)

Columns = Mapping[str, Any]  # a pandas frame, or lists by name: labelling a file needs no pandas

SAMPLE_ROWS = 1000
LISTED_COLUMNS = 8


def _sample(frame: Columns, column: str) -> list[str]:
    return [cell_text(cell) for cell in islice(frame[column], SAMPLE_ROWS) if not is_blank(cell)]


def which_column(frame: Columns, candidates: Sequence[str], holds: str, argument: str) -> KsentError:
    """The question for the user, with a sample of each candidate."""
    samples = {column: _sample(frame, column) for column in candidates[:LISTED_COLUMNS]}
    listed = [f"{shorten(column)} ({shorten(cells[0]) if cells else 'blank'})" for column, cells in samples.items()]
    more = ", ..." if len(candidates) > LISTED_COLUMNS else ""
    return KsentError(
        f"Cannot tell which column holds the {holds}: {', '.join(listed)}{more}. Name one with `{argument}`."
    )


def find_column(frame: Columns, named: str) -> str:
    """The column that the user named, in any letter case, or by its position from 1."""
    columns = list(frame)
    for key in (str, fold, name_key):
        if key(named) and (matches := [column for column in columns if key(column) == key(named)]):
            return matches[0]
    if named.isdecimal() and 1 <= int(named) <= len(columns):
        return columns[int(named) - 1]
    # The lower name in a header of two rows, or the key inside a nested record.
    if (
        len(matches := [column for column in columns if fold(column).endswith((f" {fold(named)}", f".{fold(named)}"))])
        == 1
    ):
        return matches[0]
    raise KsentError(f"There is no column '{named}'. {suggest(named, map(str, columns))}")


def _mention_titles(frame: Columns, body: str) -> None:
    for title in (column for column in frame if column != body and TITLE.search(name_key(column))):
        alone = sum(
            is_blank(text) and not is_blank(other) for text, other in zip(frame[body], frame[title], strict=True)
        )
        if alone or Column(title, frame[title]).holds_opinions:
            logger.info(
                f"The column {shorten(title)} is not read{', though some rows have no other text' if alone else ''}. "
                f"To read it together with {shorten(body)}, name both with `text_column`."
            )
            return


def find_text_column(frame: Columns, named: str | None = None) -> str:
    """The one column that holds customers' sentences."""
    if named is not None:
        return find_column(frame, named)
    head = {column: list(islice(frame[column], SAMPLE_ROWS)) for column in frame}
    if not any(head.values()):
        usual = [column for column in frame if name_key(column) in TEXT_NAMES] or list(frame)
        if len(usual) != 1:
            raise KsentError("The table has a header but no rows. Choose a file with texts in it.")
        return usual[0]
    candidates = text_candidates(head)
    if not candidates:
        question = which_column(head, list(frame), "texts", "text_column")
        raise KsentError(f"No column looks like customers' own words. {question}")
    best = candidates[0]
    # Product names or the shop's replies are all that is left where the reviews are missing.
    is_labelled = any(name_key(name) in LABEL_NAMES for name in head)  # headlines or words to train on
    is_likely = best.has_sentences or best.is_hinted or TITLE.search(best.key) or is_unnamed(best.name) or is_labelled
    is_weak = len(head) > 1 and (best.is_reply or not is_likely)
    if len(candidates) > 1 or is_weak:
        names = [column.name for column in candidates]
        if len(names) == 1:
            names += [name for name in head if name != best.name and Column(name, head[name]).has_sentences]
        raise which_column(head, names, "texts", "text_column")
    _mention_titles(head, best.name)
    return best.name


def as_names(named: str | Sequence[str] | None) -> list[str]:
    return [named] if isinstance(named, str) else list(named or ())


def find_text_columns(frame: Columns, named: str | Sequence[str] | None = None) -> list[str]:
    """The columns to read together, such as a title and a body. Only the user names more than one."""
    return list(dict.fromkeys(find_column(frame, name) for name in as_names(named))) or [find_text_column(frame)]


def joined_text(cells: Iterable[Any]) -> str:
    """One row's cells of those columns as one text, a line each. A title that is the body again is read once."""
    return "\n".join(dict.fromkeys(cell_text(cell) for cell in cells if not is_blank(cell)))


def texts_of(frame: Columns, columns: Sequence[str]) -> list[str]:
    if len(columns) == 1:
        return list(map(cell_text, frame[columns[0]]))
    return list(map(joined_text, zip(*(frame[column] for column in columns), strict=True)))


def _is_identifier(texts: list[str]) -> bool:
    return len(set(texts)) == len(texts) and all(text.strip().isdecimal() for text in texts)


def find_rating_column(frame: Columns, named: str | None = None) -> str | None:
    """The column of the reviews' overall ratings, if there is one."""
    if named is not None:
        return find_column(frame, named)
    samples = {column: _sample(frame, column) for column in frame if is_rating_name(column) or is_unnamed(column)}
    rated = [column for column, texts in samples.items() if sum(map(is_rating, texts)) > len(texts) / 2]
    ranks = {column: rank for column in rated if is_rating_name(column) and (rank := rating_rank(column)) is not None}
    if best := [column for column, rank in ranks.items() if rank == min(ranks.values())]:
        if any(samples[column] != samples[best[0]] for column in best):
            raise which_column(frame, best, "overall ratings", "rating_column")
        return best[0]
    # Without a header, only `rating<TAB>text` is clear enough; and 0 and 1 are labels.
    clear = len(rated) == 1 and len(list(frame)) == 2 and not set(samples[rated[0]]) <= {"0", "1"}
    return rated[0] if clear and is_unnamed(rated[0]) else None


def find_label_column(frame: Columns, text_column: str, named: str | None = None) -> str:
    """The column of labels: one with a usual name, else the ratings, else the only one that is left."""
    if named is not None:
        if (column := find_column(frame, named)) == text_column:
            raise KsentError(f"'{column}' cannot hold both the texts and the labels. Name another with `label_column`.")
        return column
    others = [column for column in frame if column != text_column and not all(map(is_blank, frame[column]))]
    if not others:
        raise KsentError(f"There are texts ('{text_column}') but no labels. Add a column of labels or stars.")
    candidates = [column for column in others if name_key(column) in LABEL_NAMES]
    with suppress(KsentError):  # several ratings are asked about below, as labels
        if not candidates and (rating := find_rating_column(frame)) in others:
            return str(rating)
    candidates = candidates or [column for column in others if not _is_identifier(_sample(frame, column))] or others
    if len(candidates) != 1:
        raise which_column(frame, candidates, "labels", "label_column")
    return candidates[0]
