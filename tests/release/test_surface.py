"""A program written against the first release finds every name, argument, command and flag. More may be added."""

import inspect
import json
import pkgutil
from pathlib import Path

import pytest
import typer
from release_support import choices
from transformers import AutoConfig

import hf_ksent

SAVED = Path(__file__).parent / "saved"
SIGNATURES, COMMANDS, CONFIGS = (
    json.loads((SAVED / f"{name}.json").read_bytes()) for name in ("signatures", "commands", "config_defaults")
)
BUNDLED = ["ksent-textcnn", "ksent-charcnn", "ksent-bilstm-attention", "ksent-elmo-bigru"]
CLASSES = {
    "hf_ksent.modeling.base": ["KsentConfig", "KsentModel"],
    "hf_ksent.modeling.bilm": ["BiLMConfig", "BiLMModel", "BiLMForPreTraining"],
    "hf_ksent.tokenization.ksent_tokenizer": ["KsentTokenizer"],
    "hf_ksent.evaluation.metrics": ["SingleLabelMetric", "MultiLabelMetric", "RegressionMetric"],
} | {
    f"hf_ksent.modeling.{module}": [name + suffix for suffix in ("Config", "Model", "ForSequenceClassification")]
    for module, name in {
        "textcnn": "TextCNN",
        "charcnn": "CharCNN",
        "bilstm": "BiLSTM",
        "elmo_bigru": "ElmoBiGRU",
    }.items()
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_released_call_still_binds(name):
    """A name without a module is a method of the classifier."""
    function = pkgutil.resolve_name(name) if ":" in name else getattr(hf_ksent.load(SAVED / "models/textcnn"), name)
    today = dict(inspect.signature(function).parameters)
    order = list(today)
    for position, released in enumerate(SIGNATURES[name]):
        parameter = today.pop(released["name"])
        assert parameter.kind.name in (released["kind"], "POSITIONAL_OR_KEYWORD")
        if released["kind"] == "POSITIONAL_OR_KEYWORD":
            assert order[position] == released["name"]
        if "default" in released:
            assert parameter.default == released["default"]
    assert [added.name for added in today.values() if added.default is added.empty] == []


@pytest.mark.parametrize("module", CLASSES)
def test_classes_are_where_the_docs_put_them(module):
    for name in CLASSES[module]:
        assert inspect.isclass(pkgutil.resolve_name(f"{module}:{name}"))


def test_the_top_level_names():
    assert {"KsentError", "load", "pretrained_path"} <= set(hf_ksent.__all__)
    assert hf_ksent.__version__[0].isdigit()
    with pytest.raises(hf_ksent.KsentError):
        hf_ksent.load("no-such-model")


def test_the_table_of_architectures():
    table = pkgutil.resolve_name("hf_ksent.registration:ARCHITECTURES")
    for name in ("textcnn", "charcnn", "bilstm", "elmo-bigru"):
        assert table[name].classifier.encoder_class is table[name].model
        assert table[name].config.model_type in CONFIGS


@pytest.mark.parametrize("model_type", CONFIGS)
def test_config_keys_keep_their_defaults(model_type):
    today = json.loads(AutoConfig.for_model(model_type).to_json_string(use_diff=False))
    assert {key: today[key] for key in CONFIGS[model_type]} == CONFIGS[model_type]


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_name_still_has_two_labels(name):
    assert AutoConfig.from_pretrained(hf_ksent.pretrained_path(name)).id2label == {0: "negative", 1: "positive"}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_keeps_its_arguments_and_flags(name):
    command = typer.main.get_command(pkgutil.resolve_name("hf_ksent.cli:app"))
    for word in name.split():
        command = command.commands[word]
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    options = {flag: p for p in command.params for flag in [*p.opts, *p.secondary_opts]}
    required = set()
    for released in COMMANDS[name]:
        for today in [options[flag] for flag in released["flags"]] or [arguments.pop(0)]:
            assert getattr(today, "is_flag", False) == released["switch"]
            assert today.multiple or today.nargs == -1 or not released["many"]
            if allowed := choices(today.type_descriptor.annotation):
                assert released["choices"] and set(released["choices"]) <= set(allowed)
            if released["required"]:
                required.add(today.name)
    assert {p.name for p in command.params if p.required} <= required


@pytest.mark.parametrize("name", (SAVED / "recipe_names.txt").read_text().split())
def test_a_built_in_recipe_is_still_found(name, ksent, tmp_path):
    """The recipe is read before the data, so it is the missing data that is named."""
    start = ["--init", "ksent-textcnn"] if name == "fine-tune" else []
    result = ksent("train", name, *start, "--data", tmp_path / "absent.csv", "--output", tmp_path / "model")
    assert result.code == 1
    assert "absent.csv" in result.err


def test_the_documented_evaluation(tmp_path):
    import evaluate

    from hf_ksent.evaluation.measuring import evaluate_model
    from hf_ksent.evaluation.metrics import SingleLabelMetric
    from hf_ksent.evaluation.other_domains import NEGATIVE_EMOTIONS, POSITIVE_EMOTIONS, kote_polarity

    emotions = [*sorted(POSITIVE_EMOTIONS), *sorted(NEGATIVE_EMOTIONS)]
    (tmp_path / "labels.txt").write_text("\n".join(emotions), encoding="utf-8")
    rows = f"1\t영화가 정말 재밌어요\t0,1\n2\t결말이 너무 지루하다\t{len(emotions) - 2},{len(emotions) - 1}\n"
    (tmp_path / "test.tsv").write_text(rows, encoding="utf-8")
    result = evaluate_model(hf_ksent.load(SAVED / "models/textcnn"), kote_polarity(tmp_path / "test.tsv"))
    assert result["confusion"] == [[1, 0], [0, 1]]

    metric = SingleLabelMetric()
    assert isinstance(metric, evaluate.Metric)
    direct = metric.compute(predictions=[[0.9, 0.1], [0.8, 0.2]], references=[0, 1], labels=["no", "yes"])
    assert direct["accuracy"] == 0.5
    keys = {"accuracy_interval", "balanced_accuracy", "macro_f1", "per_label", "calibration_error", "coverage"}
    assert keys <= direct.keys() & result.keys()
