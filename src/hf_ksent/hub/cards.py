"""A model card, from what the model's own files say and nothing else."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError
from markupsafe import Markup
from transformers import CONFIG_MAPPING

from hf_ksent.core.bundled import BUNDLED_MODELS, pretrained_path
from hf_ksent.core.errors import KsentError
from hf_ksent.core.labels import MULTI_LABEL
from hf_ksent.hub.lineage import ancestors
from hf_ksent.registration import ARCHITECTURES
from hf_ksent.runtime.locating import model_folder

BUNDLED_LICENSE = "apache-2.0"
HUB_DATASETS = {"nsmc": "e9t/nsmc", "imdb": "stanfordnlp/imdb"}
DATA_NOTES = {
    "nsmc": "NSMC: Naver movie reviews, labelled by their writers' own stars (github.com/e9t/nsmc, CC0)",
    "imdb": "IMDB: English movie reviews (Maas et al. 2011)",
    "naver-shopping": "Naver Shopping reviews with their writers' own stars (github.com/bab2min/corpus, public domain)",
    "steam": "game reviews with their writers' own verdicts (github.com/bab2min/corpus, public domain)",
    "written-": "model-written, model-labelled reviews",
    "restaurant-aspects": "`hf_ksent.analyze` on restaurant reviews that the KPC-cF annotators labelled "
    "(github.com/namkibeom/KPC-cF), by aspect and polarity; a validation figure",
    "nsmc-joined": "long texts, made by joining NSMC reviews",
    "kote-polarity": "online comments outside films, from KOTE (github.com/searle-j/KOTE), with emotions as polarity",
}
ROW_NOTES = {
    "train": "Training rows",
    "validation": "Validation rows, which steered and calibrated the run",
    "raw": "Further rated reviews from NSMC's `raw/`, none of them in the validation or test split",
    "other_domains": "Model-written, model-labelled reviews of shops, apps, restaurants and the like, counting repeats",
    "unlabelled": "Texts without labels",
    "spliced": "Texts spliced from two training rows each, and labelled by the teacher",
    "altered": "Training rows with some words dropped or swapped, and labelled by the teacher",
    "joined": "Long texts made by joining training rows",
}
PERCENTAGES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
}
METRICS = PERCENTAGES | {"calibration_error": "Calibration error", "mse": "MSE", "perplexity": "Perplexity"}
KOREAN_EXAMPLES = ["정말 재밌어요", "배우는 좋은데 지루하다", "시간 가는 줄 모르고 봤네요"]


class Files(NamedTuple):
    config: dict[str, Any]
    tokenizer: dict[str, Any]
    tokenizer_config: dict[str, Any]
    training: dict[str, Any]
    evaluation: dict[str, Any]

    @property
    def is_classifier(self) -> bool:
        return any(row.config.model_type == self.config["model_type"] for row in ARCHITECTURES.values())

    @property
    def sources(self) -> list[str]:
        return _source_names(self.training.get("data", {}))

    @property
    def scores(self) -> dict[str, Any]:
        """The evaluation by data set."""
        return {name: entry for name, entry in self.evaluation.items() if name != "domains"}

    @property
    def is_korean(self) -> bool:
        tokens = self.tokenizer["model"]["vocab"]
        return 2 * sum(bool(re.search("[\u1100-\u11ff\u3131-\u318e가-힣]", token)) for token in tokens) > len(tokens)


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise KsentError(f"{path} is damaged ({error}). Delete it, or make it again.") from error


def _one_line(value: Any) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in str(value)).split())


def _text(value: Any) -> Markup:
    """A label or a file name as Markdown that shows it and does nothing else."""
    if isinstance(value, Markup):
        return value
    return Markup(re.sub(r"[\\`*_\[\]<>|&$~#:@]|(?<=www)\.", r"\\\g<0>", _one_line(value)))


def _listed(values: Iterable[Any]) -> Markup:
    return Markup(", ".join(map(_text, values)))


def _source_names(data: dict[str, Any]) -> list[str]:
    names = [source.get("data", name) for name, source in data.get("sources", {}).items()] or [data.get("name")]
    return list(dict.fromkeys("written-" if name.startswith("written-") else name for name in names if name))


def _all_sources(record: dict[str, Any]) -> list[str]:
    """What a model learnt from, itself or through the models that it builds on."""
    data = record.get("data") or {}
    inherited = [name for source in record.get("built_on", {}).values() for name in _all_sources(source)]
    return list(dict.fromkeys([*_source_names({"name": data} if isinstance(data, str) else data), *inherited]))


def _data_note(name: str) -> str:
    return Markup(DATA_NOTES[name]) if name in DATA_NOTES else name


def _figure(scores: dict[str, Any], metric: str) -> str:
    if scores.get(metric) is None:
        return ""
    figure = f"{scores[metric]:.1%}" if metric in PERCENTAGES else f"{scores[metric]:.3f}"
    if metric == "accuracy" and scores.get("accuracy_interval"):
        figure += " (95% interval {:.1%} to {:.1%})".format(*scores["accuracy_interval"])
    return figure


def _metadata(files: Files, name: str, license: str | None) -> ModelCardData:
    domains = {
        f"{domain} reviews (validation)": scores for domain, scores in files.evaluation.get("domains", {}).items()
    }
    results = [
        EvalResult(
            task_type="text-classification",
            dataset_type=HUB_DATASETS.get(data, _one_line(data)),
            dataset_name=_one_line(data),
            metric_type=metric,
            metric_name=METRICS[metric],
            metric_value=round(scores[metric], 4),
        )
        for data, scores in (files.scores | domains).items()
        for metric in METRICS
        if scores.get(metric) is not None
    ]
    widget = [{"text": text} for text in KOREAN_EXAMPLES] if files.is_korean and files.is_classifier else None
    return ModelCardData(
        language="ko" if files.is_korean else "en" if files.sources == ["imdb"] else None,
        license=license and _one_line(license),
        library_name="transformers",
        pipeline_tag="text-classification" if files.is_classifier else "feature-extraction",
        tags=["hf_ksent", files.config["model_type"]],
        datasets=[HUB_DATASETS[source] for source in _all_sources(files.training) if source in HUB_DATASETS] or None,
        model_name=name if results else None,
        eval_results=results or None,
        widget=widget,
    )


def _facts(files: Files) -> dict[str, Any]:
    """What the template shows."""
    config, data = files.config, files.training.get("data", {})
    results = list(files.scores.items())
    if files.training.get("metrics"):
        validation = {**files.training["metrics"], "rows": data.get("rows", {}).get("validation")}
        results.append(("the validation rows, which steered the run", validation))
    max_tokens = files.tokenizer_config["model_max_length"]
    return {
        "network": CONFIG_MAPPING[config["model_type"]].from_dict(config).describe(),
        "is_korean": files.is_korean,
        "is_classifier": files.is_classifier,
        "problem_type": config.get("problem_type"),
        "multi_label": config.get("problem_type") == MULTI_LABEL,
        "labels": list(config.get("id2label", {0: "LABEL_0", 1: "LABEL_1"}).values()),
        "tokenizer_kind": files.tokenizer_config.get("kind"),
        "max_tokens": min(max_tokens, config.get("input_length") or max_tokens),
        "training": files.training,
        "ancestors": ancestors(files.training),
        "data": data,
        "sources": files.sources,
        "evaluation": files.scores,
        "results": results,
        "metrics": [metric for metric in METRICS if any(_figure(scores, metric) for _, scores in results)],
        "domains": files.evaluation.get("domains"),
        # The suite is the same whichever data it was measured along with, so it is shown once.
        "behaviours": {
            kind: rate for entry in files.scores.values() for kind, rate in entry.get("behaviours", {}).items()
        },
    }


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("hf_ksent.hub", "."),
        finalize=_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(METRICS=METRICS, ROW_NOTES=ROW_NOTES)
    environment.filters.update(data_note=_data_note, figure=_figure, listed=_listed, source_names=_source_names)
    environment.filters.update(percent="{:.1%}".format, thousands="{:,}".format)
    return environment


def card_text(folder: Path, name: str, repository: str | None = None, license: str | None = None) -> str:
    """The card's text. Its example loads `repository`, or without one the bundled model `name`."""
    files = Files(*(_read(folder / f"{file}.json") for file in Files._fields))
    if folder.resolve() in [Path(pretrained_path(bundled)).resolve() for bundled in BUNDLED_MODELS]:
        license = license or BUNDLED_LICENSE
    try:
        template = _environment().get_template("card.md.jinja")
        return template.render(
            _facts(files),
            name=name,
            repository=repository,
            metadata=_metadata(files, name, license).to_yaml(),
            megabytes=(folder / "model.safetensors").stat().st_size / 1e6,
        )
    except (AttributeError, IndexError, KeyError, TypeError, UndefinedError, ValueError) as error:
        raise KsentError(
            f"training.json or evaluation.json in {folder} is not as ksent wrote it ({error!r}). "
            "Delete it, or make it again."
        ) from error


def bundled_card(name: str) -> str:
    """What model_cards/ holds for a bundled model."""
    return card_text(model_folder(name), name)
