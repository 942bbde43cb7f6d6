"""The tokenizer and the model that a recipe starts from."""

import logging
from dataclasses import fields
from typing import Any, Literal, get_args, get_origin

import torch
from huggingface_hub.errors import StrictDataclassError, StrictDataclassFieldValidationError
from transformers import PreTrainedConfig

from hf_ksent.core.errors import KsentError, require, suggest
from hf_ksent.core.labels import SENTIMENTS
from hf_ksent.corpora.examples import Examples
from hf_ksent.modeling.base import KsentConfig, KsentPreTrainedModel
from hf_ksent.modeling.bilm import BiLM, BiLMConfig, BiLMForPreTraining
from hf_ksent.registration import ARCHITECTURES
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer
from hf_ksent.tokenization.vocabularies import CHARACTER_KINDS, train_tokenizer
from hf_ksent.torch_runtime.checkpoints import load_checkpoint
from hf_ksent.training.corpus import Corpus
from hf_ksent.training.growing import grow_vocabulary
from hf_ksent.training.recipe import Recipe
from hf_ksent.training.recipe_files import merge

logger = logging.getLogger(__name__)

Start = tuple[KsentPreTrainedModel, KsentTokenizer]
SET_BY_TRAINING = {"format_version", "vocab_size", "pad_token_id", "linear_features"}
TYPE_NAMES: dict[Any, str] = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "a word",
    dict: "keys with values",
    type(None): "null",
    **dict.fromkeys((list, tuple), "a list of numbers, such as [128]"),
}


def _classes(architecture: str | None) -> tuple[type[KsentConfig], type[KsentPreTrainedModel]]:
    if architecture == "bilm":
        return BiLMConfig, BiLMForPreTraining
    if architecture not in ARCHITECTURES:
        choices = [*ARCHITECTURES, "bilm"]
        raise KsentError(f"There is no architecture '{architecture}'. {suggest(str(architecture), choices)}")
    return ARCHITECTURES[architecture].config, ARCHITECTURES[architecture].classifier


def _own_keys(config_class: type[KsentConfig]) -> list[str]:
    inherited = {field.name for field in fields(PreTrainedConfig)} | SET_BY_TRAINING
    return [field.name for field in fields(config_class) if field.name not in inherited]


def _settings(config: KsentConfig) -> dict[str, Any]:
    return {key: getattr(config, key) for key in _own_keys(type(config))}


def _described(kind: Any) -> list[str]:
    """The values of a config field's type, in a recipe's words."""
    if get_origin(kind) is Literal:
        return [repr(choice) for choice in get_args(kind)]
    if plain := TYPE_NAMES.get(get_origin(kind) or kind):
        return [plain]
    return list(dict.fromkeys(name for member in get_args(kind) for name in _described(member)))


def _check_type(config_class: type[KsentConfig], section: str, key: str, value: Any) -> None:
    try:
        setattr(config_class(), key, value)
    except StrictDataclassFieldValidationError as error:
        wanted = " or ".join(_described(next(field.type for field in fields(config_class) if field.name == key)))
        raise KsentError(f"In the recipe, at {section}.{key}: give {wanted}, not {value!r}.") from error


def _config(config_class: type[KsentConfig], settings: dict[str, Any], **from_data: Any) -> KsentConfig:
    """transformers accepts a misspelt key in silence, so check them here."""
    bilm = settings.get("bilm")
    sections: list[tuple[str, Any, Any]] = [("model", settings, config_class), ("model.bilm", bilm, BiLMConfig)]
    for section, keys, owner in sections:
        for key in keys if isinstance(keys, dict) else ():
            if key not in _own_keys(owner):
                raise KsentError(
                    f"In the recipe, at {section}: there is no key '{key}'. {suggest(key, _own_keys(owner))}"
                )
            _check_type(owner, section, key, keys[key])
    try:
        return config_class(**settings, **from_data)
    except StrictDataclassError as error:
        raise KsentError(f"In the recipe, at model: {str(error).splitlines()[-1].split(': ', 1)[-1]}") from error


def require_splitter(kind: str | None) -> None:
    if kind == "morpheme":
        require("kiwipiepy", "kiwi")


def _check_tokenizer(config: KsentConfig, kind: str) -> None:
    if config.model_type == "ksent-charcnn" and kind not in CHARACTER_KINDS:
        raise KsentError(f"CharCNN reads characters, but tokenizer.kind is '{kind}'. Use {', '.join(CHARACTER_KINDS)}.")
    streams = getattr(config, "bigrams", None) or getattr(config, "trigrams", None)
    if streams and kind not in ("bpe", "word", "syllable", "morpheme"):
        raise KsentError(
            f"Syllable n-grams need tokens that spell the text, but tokenizer.kind is '{kind}'. "
            "Use bpe, word, syllable or morpheme."
        )


def check_recipe(recipe: Recipe) -> None:
    """Refuse an impossible model before any data is read."""
    if recipe.init:
        return
    config = _config(_classes(recipe.architecture)[0], recipe.model)
    _check_tokenizer(config, recipe.tokenizer.kind)
    variant = getattr(config, "variant", None)
    if variant == "model2" and not recipe.bilm:
        raise KsentError("Model 2 reads ELMo, but the recipe has no bilm. Set bilm to a pretrained biLM or its recipe.")
    if recipe.bilm and variant not in ("model1", "model2"):
        raise KsentError(f"The recipe has a bilm, which only elmo-bigru reads, not {recipe.architecture}. Remove it.")
    if variant in ("static", "non-static", "multichannel") and not recipe.vectors:
        raise KsentError(f"TextCNN's '{variant}' needs word vectors. Set vectors.method, or use the variant 'rand'.")


def _head(examples: Examples) -> dict[str, Any]:
    return {
        "id2label": dict(enumerate(examples.labels)),
        "label2id": {label: index for index, label in enumerate(examples.labels)},
        "problem_type": examples.problem_type,
    }


def _find_bilm(model: KsentPreTrainedModel, name: str) -> tuple[BiLM, BiLMConfig]:
    for module in model.modules():
        if isinstance(module, BiLM):
            return module, model.config if isinstance(model, BiLMForPreTraining) else model.config.bilm_config()
    raise KsentError(f"{name} is a {model.config.model_type} with no biLM in it. Name a biLM or an ELMo-BiGRU Model 2.")


def _new(recipe: Recipe, corpus: Corpus, bilm_folder: str | None) -> Start:
    config_class, model_class = _classes(recipe.architecture)
    settings, pretrained = recipe.model, None
    if bilm_folder:  # its tokenizer comes with it
        source, tokenizer = load_checkpoint(bilm_folder, classifier_only=False)
        tokenizer.model_max_length = recipe.tokenizer.max_length
        pretrained, bilm_config = _find_bilm(source, bilm_folder)
        settings = {**settings, "bilm": _settings(bilm_config) | (settings.get("bilm") or {})}
    else:
        require_splitter(recipe.tokenizer.kind)
        tokenizer = train_tokenizer(corpus.all_texts, **recipe.tokenizer.model_dump(exclude={"new_tokens"}))
    head = {} if recipe.is_language_model else _head(corpus.validation)
    config = _config(config_class, settings, vocab_size=len(tokenizer), **head)
    _check_tokenizer(config, tokenizer.kind)
    model = model_class(config).set_vocabulary(tokenizer.tokens_by_id())
    if pretrained is not None and config.variant == "model2":
        _copy_weights(pretrained, model.encoder.elmo.bilm)
    return model, tokenizer


def _copy_weights(source: torch.nn.Module, target: torch.nn.Module) -> None:
    try:
        target.load_state_dict(source.state_dict())
    except RuntimeError as error:
        raise KsentError(
            "The recipe's model keys change the shape of the pretrained weights. Remove them, or train from scratch."
        ) from error


@torch.no_grad()
def _keep_polarity(source: KsentPreTrainedModel, model: KsentPreTrainedModel) -> None:
    """Where only neutral comes or goes, the head keeps its other two outputs. Neutral starts half way between them."""
    known = source.config.label2id
    for name, parameter in model.classifier.named_parameters():
        old = source.classifier.get_parameter(name)
        for label, row in model.config.label2id.items():
            parameter[row] = old[known[label]] if label in known else old.mean(dim=0)


def _continued(recipe: Recipe, corpus: Corpus, name: str) -> Start:
    source, tokenizer = load_checkpoint(name, classifier_only=not recipe.is_language_model)
    if recipe.is_language_model:
        bilm, config = _find_bilm(source, name)
        model = BiLMForPreTraining(_config(BiLMConfig, _settings(config) | recipe.model, vocab_size=config.vocab_size))
        _copy_weights(*((source, model) if isinstance(source, BiLMForPreTraining) else (bilm, model.encoder.bilm)))
        return model, tokenizer

    old, head = source.config, _head(corpus.validation)
    if recipe.architecture and not isinstance(old, _classes(recipe.architecture)[0]):
        raise KsentError(
            f"The recipe trains a {recipe.architecture}, but {name} is a {old.model_type.removeprefix('ksent-')}. "
            "Leave the recipe out to fine-tune it, or pass another `init`."
        )
    model = type(source)(_config(type(old), merge(_settings(old), recipe.model), vocab_size=old.vocab_size, **head))
    _copy_weights(source.encoder, model.encoder)
    if old.linear_features:
        logger.info(f"The linear path of {name} is not carried over. To keep what it learnt, train on its rows too.")
    if old.label2id and old.label2id.keys() == head["label2id"].keys():
        order = [old.label2id[label] for label in corpus.validation.labels]
        model.classifier.load_state_dict({key: value[order] for key, value in source.classifier.state_dict().items()})
    elif recipe.training.average_with_init not in (0, "auto"):
        raise KsentError(
            f"The labels differ from those of {name}, so its head is of no use. Set training.average_with_init=0."
        )
    elif old.label2id and {*old.label2id, *head["label2id"]} == set(SENTIMENTS):
        _keep_polarity(source, model)
    else:
        logger.info(f"The labels differ from those of {name}, so the model gets a new head.")
    if recipe.tokenizer.new_tokens:
        tokenizer = grow_vocabulary(model, tokenizer, corpus, recipe.tokenizer)
    return model, tokenizer


def build(recipe: Recipe, corpus: Corpus, bilm_folder: str | None = None) -> Start:
    return _continued(recipe, corpus, recipe.init) if recipe.init else _new(recipe, corpus, bilm_folder)
