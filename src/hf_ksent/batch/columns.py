"""The columns that labelling adds to a data frame."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hf_ksent import __version__
from hf_ksent.analysis.opinions import Analyzer
from hf_ksent.batch.parcels import Model, Parcel
from hf_ksent.core.bundled import DEFAULT_MODEL, REVIEW_MODEL
from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.core.labels import MULTI_LABEL, REGRESSION
from hf_ksent.core.results import UNREADABLE
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.tables.cells import cell_text

OPINION = {"aspect": str, "label": str, "score": float, "text": str, "start": int, "end": int}


def _text(cell: Any) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell_text(cell)


def as_texts(cells: Iterable[Any]) -> list[str]:
    """A null is a blank text."""
    return [cell if type(cell) is str else _text(cell) for cell in cells]


def labels_and_scores(classifier: Classifier, texts: list[str]) -> tuple[list[str | None], list[float | None]]:
    """As in a file: a blank text has neither, an unreadable one says so, and several labels are joined by |."""
    results, names = classifier.results(texts), np.array(classifier.labels, object)
    if classifier.problem_type == MULTI_LABEL:
        labels = np.array(["|".join(names[row]) for row in results.has_label], object)
    else:
        labels = names[results.best]
    scores = results.confidence.astype(object)
    labels[results.unreadable], labels[results.blank], scores[~results.judged] = UNREADABLE, None, None
    return labels.tolist(), scores.tolist()


def arrow_type(kind: Any) -> Any:
    import pyarrow as pa

    if kind == OPINION:
        return pa.list_(pa.struct({name: arrow_type(field) for name, field in OPINION.items()}))
    return {str: pa.string(), float: pa.float64(), int: pa.int64()}[kind]


class AddedColumns:
    """Maps cells to the added columns, by name. It pickles with its model."""

    def __init__(self, model: Model | None, opinions: bool, prefix: str) -> None:
        self.parcel = Parcel((REVIEW_MODEL if opinions else DEFAULT_MODEL) if model is None else model)
        self.opinions, self.version = opinions, __version__  # another release may answer otherwise
        self.is_regression = self.parcel.classifier.problem_type == REGRESSION
        kinds = {"sentiment": float if self.is_regression else str, "confidence": float}
        self.kinds: dict[str, Any] = {prefix + name: kind for name, kind in kinds.items()}
        if opinions:
            Analyzer(self.parcel.classifier)  # an unsuitable model fails here, and not on a worker
            self.kinds[f"{prefix}opinions"] = OPINION

    def check(self, column: Any, present: Iterable[Any]) -> None:
        present = list(present)
        if column not in present:
            raise KsentError(f"There is no column '{column}'. {suggest(str(column), map(str, present))}")
        if present.count(column) > 1:
            raise KsentError(f"There are several columns named '{column}'. Rename all but one.")
        if taken := [name for name in self.kinds if name in present]:
            raise KsentError(
                f"There is already a column '{taken[0]}', which labelling adds. "
                "Give the added columns other names, as with `prefix='new_'`."
            )

    def _with_opinions(self, texts: list[str]) -> list[list[Any]]:
        rows = [
            (None, None, None)
            if "blank" in analysis
            else (UNREADABLE, None, None)
            if "unreadable" in analysis
            else (analysis["label"], analysis["score"], analysis["opinions"])
            for analysis in Analyzer(self.parcel.classifier).analyze(texts)
        ]
        return [[row[position] for row in rows] for position in range(len(self.kinds))]

    def __call__(self, cells: Iterable[Any]) -> dict[str, list[Any]]:
        texts = as_texts(cells)
        if self.opinions:
            return dict(zip(self.kinds, self._with_opinions(texts), strict=True))
        labels, scores = labels_and_scores(self.parcel.classifier, texts)
        columns: tuple[list[Any], ...] = (scores, [None] * len(texts)) if self.is_regression else (labels, scores)
        return dict(zip(self.kinds, columns, strict=True))

    def in_arrow(self, cells: Iterable[Any]) -> dict[str, Any]:
        """Arrow arrays, which have their type even where every text of a batch is null."""
        import pyarrow as pa

        return {name: pa.array(values, arrow_type(self.kinds[name])) for name, values in self(cells).items()}
