"""A model card, from what the model's own files say and nothing else."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import EvalResult, ModelCardData

from hf_ksent.core.bundled import BUNDLED_MODELS, pretrained_path
from hf_ksent.core.errors import KsentError
from hf_ksent.runtime.locating import model_folder

BUNDLED_LICENSE = "apache-2.0"
ARCHITECTURES = {
    "ksent-textcnn": "a TextCNN (Kim 2014)",
    "ksent-charcnn": "a character CNN (Zhang, Zhao and LeCun 2015)",
    "ksent-bilstm": "a BiLSTM (Bae and Lee)",
    "ksent-elmo-bigru": "a BiGRU (Park, Kim, Hwang and Lee 2018)",
    "ksent-bilm": "a bidirectional language model, as in ELMo (Peters et al. 2018)",
}
HUB_DATASETS = {"nsmc": "e9t/nsmc", "imdb": "stanfordnlp/imdb"}
DATA_NOTES = {
    "nsmc": "NSMC: Naver movie reviews, labelled by their writers' own stars (github.com/e9t/nsmc, CC0)",
    "imdb": "IMDB: English movie reviews (Maas et al. 2011)",
    "nsmc-joined": "long texts, made by joining NSMC reviews",
    "kote-polarity": "online comments outside films, from KOTE (github.com/searle-j/KOTE), with emotions as polarity",
}
ROW_NOTES = {
    "train": "Training rows",
    "validation": "Validation rows, held out to choose the checkpoint and the temperature",
    "raw": "Further rated reviews from NSMC's `raw/`, none of them in the validation or test split",
    "other_domains": "Model-written, model-labelled reviews of shops, apps, restaurants and the like, counting repeats",
    "unlabelled": "Texts without labels",
    "spliced": "Texts spliced from two training rows each, and labelled by the teacher",
    "joined": "Long texts made by joining training rows",
}
ROLES = {"init": "Started from", "bilm": "Reads the language model", "teacher": "Distilled from"}
PERCENTAGES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy", "macro_f1": "Macro-F1"}
METRICS = PERCENTAGES | {"calibration_error": "Calibration error", "mse": "MSE", "perplexity": "Perplexity"}
DAMAGES = {"no-spaces": "With spaces removed", "typo": "With a typo"}
KOREAN_EXAMPLES = ["정말 재밌어요", "배우는 좋은데 지루하다", "시간 가는 줄 모르고 봤네요"]


class Files(NamedTuple):
    config: dict[str, Any]
    tokenizer: dict[str, Any]
    tokenizer_config: dict[str, Any]
    training: dict[str, Any]
    evaluation: dict[str, Any]

    @property
    def is_classifier(self) -> bool:
        return self.config["model_type"] != "ksent-bilm"

    @property
    def data(self) -> str | None:
        return self.training.get("data", {}).get("name")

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


def _text(value: Any) -> str:
    """A label or a file name as Markdown that shows it and does nothing else."""
    return re.sub(r"[\\`*_\[\]<>|&$~#:@]|(?<=www)\.", r"\\\g<0>", _one_line(value))


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]) if rows else ""


def _section(title: str, *blocks: str) -> str:
    return "\n\n".join(filter(None, [title, *blocks])) if any(blocks) else ""


def _figure(metric: str, scores: dict[str, Any]) -> str:
    if scores.get(metric) is None:
        return ""
    figure = f"{scores[metric]:.1%}" if metric in PERCENTAGES else f"{scores[metric]:.3f}"
    if metric == "accuracy" and scores.get("accuracy_interval"):
        figure += " (95% interval {:.1%} to {:.1%})".format(*scores["accuracy_interval"])
    return figure


def _summary(files: Files, name: str, megabytes: float) -> str:
    config = files.config
    network = ARCHITECTURES[config["model_type"]]
    network += " with attention" if config.get("attention") else ""
    network += " over ELMo vectors" if config.get("variant") == "model2" else ""
    summary = f"{_text(name)} is {network}{' for Korean text' if files.is_korean else ''}, in {megabytes:.3g} MB."
    if config.get("problem_type") == "regression":
        summary += " It gives each text a number."
    elif files.is_classifier:
        labels = [_text(label) for label in config.get("id2label", {0: "LABEL_0", 1: "LABEL_1"}).values()]
        how_many = "any" if config.get("problem_type") == "multi_label_classification" else "one"
        summary += f" It gives each text {how_many} of these labels: {', '.join(labels)}."
    return summary + " It was made with hf_ksent."


def _usage(files: Files, name: str, repository: str | None) -> str:
    text = KOREAN_EXAMPLES[1] if files.is_korean else "A fine cast, but a dull story"
    tasks = {"classify": "text-classification", "explain": "text-explanation"}
    trust = ", trust_remote_code=True" if repository else ""
    lines = ["from transformers import pipeline", "", f'model = "{repository}"']
    if not repository:
        lines[1:] = ["import hf_ksent", "", f'model = hf_ksent.pretrained_path("{name}")']
    for variable, task in (tasks if files.is_classifier else {"embed": "feature-extraction"}).items():
        lines += [f'{variable} = pipeline("{task}", model=model{trust})', f'print({variable}("{text}"))']
    notes = "This runs the code in this repository, and needs only transformers and torch. After `import hf_ksent`, "
    notes += "leave out `trust_remote_code`, and none of it runs."
    return _section(
        "## Usage",
        "\n".join(["```python", *lines, "```"]),
        notes if repository else "The model is inside the hf_ksent package, so nothing is downloaded.",
        "Its tokenizer also needs `kiwipiepy`." if files.tokenizer_config.get("kind") == "morpheme" else "",
    )


def _data_name(name: str) -> str:
    return DATA_NOTES.get(name) or _text(name)


def _lineage(record: dict[str, Any], indent: str = "") -> list[str]:
    """A nested list of the models that this one builds on, each with the data that it saw."""
    lines = []
    for role, source in record.get("built_on", {}).items():
        data = source.get("data")
        name = data.get("name") if isinstance(data, dict) else data
        seen = f", which was trained on {_data_name(name)}" if name else ""
        counts = data.get("rows", {}) if isinstance(data, dict) else {}
        seen += "".join(f"; {_text(part)} rows {count:,}" for part, count in counts.items() if count)
        lines.append(f"{indent}- {ROLES.get(role) or _text(role)} {_text(source['name'])}{seen}.")
        lines += _lineage(source, indent + "  ")
    return lines


def _data_seen(files: Files) -> str:
    if not files.data:
        return _section("## Data seen", "The model's files do not say what it was trained on.")
    rows = files.training["data"].get("rows", {})
    recipe = files.training.get("recipe", {}).get("name")
    return _section(
        "## Data seen",
        f"Trained on {_data_name(files.data)}.",
        _table(["Part", "Rows"], [[ROW_NOTES.get(part) or _text(part), f"{n:,}"] for part, n in rows.items() if n]),
        "\n".join(_lineage(files.training)),
        f"The recipe is {_text(recipe)}. `training.json` has all of its settings." if recipe else "",
    )


def _results(files: Files) -> str:
    scored = [(_data_name(name), scores) for name, scores in files.evaluation.items()]
    if files.training.get("metrics"):
        rows = files.training.get("data", {}).get("rows", {}).get("validation")
        scored.append(("the validation rows, which chose the checkpoint", {**files.training["metrics"], "rows": rows}))
    if not scored:
        return _section("## Results", "The model's files hold no measurement.")
    metrics = [metric for metric in METRICS if any(_figure(metric, scores) for _, scores in scored)]
    table = [
        [name, f"{scores['rows']:,}" if scores.get("rows") else "", *(_figure(metric, scores) for metric in metrics)]
        for name, scores in scored
    ]
    details = [block for name, scores in files.evaluation.items() for block in _details(_text(name), scores)]
    header = ["Data", "Rows", *(METRICS[metric] for metric in metrics)]
    return _section("## Results", _table(header, table), *details, _behaviours(files))


def _details(name: str, scores: dict[str, Any]) -> list[str]:
    coverage = [
        [f"{row['threshold']:g}", f"{row['coverage']:.1%}", _figure("accuracy", row)]
        for row in scores.get("coverage", [])
    ]
    damaged = [[DAMAGES.get(kind) or _text(kind), f"{rate:.1%}"] for kind, rate in scores.get("robustness", {}).items()]
    baselines = [[_text(kind), _figure("accuracy", row)] for kind, row in scores.get("baselines", {}).items()]
    return [
        _section(f"### Sure answers only, on {name}", _table(["Score at least", "Texts kept", "Accuracy"], coverage)),
        _section(f"### Damaged text, on {name}", _table(["Text", "Accuracy"], damaged)),
        _section(f"### Linear baselines, on {name}", _table(["Baseline", "Accuracy"], baselines)),
    ]


def _behaviours(files: Files) -> str:
    """The suite is the same whichever data it was measured along with, so it is shown once."""
    rates = {kind: rate for scores in files.evaluation.values() for kind, rate in scores.get("behaviours", {}).items()}
    table = _table(["Behaviour", "Passed"], [[_text(kind), f"{rate:.1%}"] for kind, rate in rates.items()])
    return _section("### Behaviours", table and "The test sentences are model-written and model-labelled.", table)


def _limits(files: Files) -> str:
    length = files.tokenizer_config["model_max_length"]
    length = min(length, files.config.get("input_length") or length)
    limits = [f"It reads at most {length:,} tokens of a text, and ignores the rest."]
    if files.is_classifier:
        outside = files.evaluation.get("kote-polarity", {}).get("balanced_accuracy")
        if files.data in HUB_DATASETS:
            measured = "" if outside is None else f" On comments outside films its balanced accuracy was {outside:.1%}."
            limits.append(f"It learnt mostly from movie reviews.{measured}")
        limits.append("On another kind of text, measure it first: `ksent evaluate MODEL --data FILE`.")
        if set(files.config.get("id2label", {}).values()) == {"negative", "positive"}:
            limits.append("It has no neutral label, so a neutral or mixed text is still called negative or positive.")
        limits.append("An explanation shows which words moved this model's score, not what the writer meant.")
    limits.append("It can repeat the biases of its data. Do not use it to make decisions about people.")
    return _section("## Limits", "\n".join(f"- {limit}" for limit in limits))


def _metadata(files: Files, name: str, license: str | None) -> ModelCardData:
    results = [
        EvalResult(
            task_type="text-classification",
            dataset_type=HUB_DATASETS.get(data, _one_line(data)),
            dataset_name=_one_line(data),
            metric_type=metric,
            metric_name=METRICS[metric],
            metric_value=round(scores[metric], 4),
        )
        for data, scores in files.evaluation.items()
        for metric in METRICS
        if scores.get(metric) is not None
    ]
    widget = [{"text": text} for text in KOREAN_EXAMPLES] if files.is_korean and files.is_classifier else None
    return ModelCardData(
        language="ko" if files.is_korean else "en" if files.data == "imdb" else None,
        license=license and _one_line(license),
        library_name="transformers",
        pipeline_tag="text-classification" if files.is_classifier else "feature-extraction",
        tags=["hf_ksent", files.config["model_type"]],
        datasets=[HUB_DATASETS[files.data]] if files.data in HUB_DATASETS else None,
        model_name=name if results else None,
        eval_results=results or None,
        widget=widget,
    )


def card_text(folder: Path, name: str, repository: str | None = None, license: str | None = None) -> str:
    """The card's text. Its example loads `repository`, or without one the bundled model `name`."""
    files = Files(*(_read(folder / f"{file}.json") for file in Files._fields))
    if folder.resolve() in [Path(pretrained_path(bundled)).resolve() for bundled in BUNDLED_MODELS]:
        license = license or BUNDLED_LICENSE
    try:
        sections = [
            f"---\n{_metadata(files, name, license).to_yaml()}\n---",
            f"# {_text(name)}",
            _summary(files, name, (folder / "model.safetensors").stat().st_size / 1e6),
            _usage(files, name, repository),
            _results(files),
            _data_seen(files),
            _limits(files),
        ]
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise KsentError(
            f"training.json or evaluation.json in {folder} is not as ksent wrote it ({error!r}). "
            "Delete it, or make it again."
        ) from error
    return "\n\n".join(sections) + "\n"


def bundled_card(name: str) -> str:
    """What model_cards/ holds for a bundled model."""
    return card_text(model_folder(name), name)
