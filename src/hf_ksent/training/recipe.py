"""A recipe: the YAML file that says how to make a model. docs/recipes.md describes each key."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from hf_ksent.core.errors import KsentError, suggest
from hf_ksent.tables.labels import LabelOptions
from hf_ksent.tokenization.vocabularies import Kind
from hf_ksent.training.recipe_files import (  # noqa: F401 (released here)
    PATH_KEYS,
    RECIPES_FOLDER,
    change_paths,
    merge,
    read_values,
    recipe_names,
)

RENAMED_KEYS = {"degrees": "rating_task", "keep_start": "average_with_init"}  # stored recipes have the old names
RESERVED_ORIGINS = ("train", "raw", "validation", "unlabelled", "other_domains", "spliced", "joined")

Share = Annotated[float, Field(ge=0, le=1)]
Teachers = str | Annotated[list[str], Field(min_length=1)]  # several are an ensemble
VectorMethod = Literal["skip-gram", "cbow", "fasttext", "teacher"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        for key, value in values.items() if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"there is no key '{key}'. {suggest(str(key), cls.model_fields)}")
            if isinstance(value, bool) and cls.model_fields[key].annotation is not bool:  # pydantic would read 1 or 0
                raise ValueError(f"'{key}' is not a switch, so it cannot be {str(value).lower()}. Give it a value.")
        return values


class Reading(Section):
    """How a data set is read, split and mixed in."""

    text_column: str | list[str] | None = None
    label_column: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    header_row: NonNegativeInt | None = None
    labels: Literal["auto", "classes", "stars", "multi-label", "regression"] = "auto"
    star_threshold: float | None = None
    validation: Annotated[float, Field(gt=0, lt=1)] = 0.1
    split_seed: NonNegativeInt = 0
    max_rows: PositiveInt | None = None
    raw: bool = False
    raw_per_rating: NonNegativeInt | None = None
    validation_data: str | None = None
    mapping: dict[str, str | dict[str, PositiveFloat] | None] = {}
    weight: Annotated[float, Field(ge=0, le=1000)] = 1
    teacher: Teachers | None = None
    teacher_weight: Share | None = None

    @field_validator("mapping", mode="before")
    @classmethod
    def _labels_are_words(cls, mapping: Any) -> Any:
        """YAML reads the label 4 as a number, and `yes` as true."""
        return {str(label): to for label, to in mapping.items()} if isinstance(mapping, dict) else mapping

    def label_options(self) -> LabelOptions:
        return LabelOptions(**{field.name: getattr(self, field.name) for field in fields(LabelOptions)})


class Data(Reading):
    """The source that `--data` names."""

    other_domains: NonNegativeInt = 0


class Source(Reading):
    data: str
    unlabelled: bool = False
    clauses: bool = False
    validation: Annotated[float, Field(ge=0, lt=1)] = 0.1


class Tokenizer(Section):
    kind: Kind = "bpe"
    vocab_size: Annotated[int, Field(ge=4)] = 8000
    min_frequency: PositiveInt = 1
    max_length: Annotated[int, Field(ge=2)] = 1024
    lowercase: bool = True
    strip_markup: bool = False
    new_tokens: NonNegativeInt = 0


class Vectors(Section):
    method: VectorMethod = "skip-gram"
    file: str | None = None
    window: PositiveInt = 5
    epochs: PositiveInt = 5
    workers: PositiveInt = 1  # more are faster, but not reproducible
    words: bool = True
    bigrams: bool = False


class Augment(Section):
    spaces: Share = 0
    typos: Share = 0
    joined: Annotated[float, Field(ge=0)] = 0
    thesaurus: str | None = None
    synonyms: Share = 1


class Distill(Section):
    teacher: Teachers
    text: str | None = None
    spliced: Annotated[float, Field(ge=0)] = 0
    altered: Annotated[float, Field(ge=0)] = 0
    weight: Share = 0.8
    temperature: PositiveFloat = 1


class Training(Section):
    optimizer: Literal["adamw", "muon", "adadelta", "sgd"] = "adamw"
    learning_rate: PositiveFloat = 1e-3
    pretrained_rate_scale: PositiveFloat = 1
    embedding_rate_scale: PositiveFloat = 1
    weight_decay: Annotated[float, Field(ge=0)] = 0
    schedule: Literal["linear", "constant", "halving"] = "linear"
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0
    clip_norm: Annotated[float, Field(ge=0)] = 1
    batch_size: PositiveInt = 64
    group_by_length: bool = True
    epochs: PositiveFloat = 3
    min_steps: NonNegativeInt = 0
    max_steps: PositiveInt | None = None
    precision: Literal["fp32", "bf16", "fp16", "auto"] = "fp32"
    balance: Share = 0
    rating_task: bool = False
    language_task: Annotated[float, Field(ge=0)] = 0
    adversarial: Annotated[float, Field(ge=0)] = 0
    average_with_init: Annotated[float, Field(ge=0, lt=1)] | Literal["auto"] = 0.0
    checks_per_epoch: PositiveInt = 1
    select_by: Literal["accuracy", "macro_f1", "loss", "last"] = "accuracy"
    patience: PositiveInt = 3
    calibration: Literal["temperature", "temperature-and-bias", "none"] = "temperature"
    linear_path: bool = False
    refit: bool = True
    calibrate_on: list[str] = []
    storage: Literal["fp32", "fp16"] = "fp32"

    @model_validator(mode="before")
    @classmethod
    def _rename_keys(cls, values: Any) -> Any:
        return {RENAMED_KEYS.get(key, key): values[key] for key in values} if isinstance(values, dict) else values


class Recipe(Section):
    name: str = "custom"
    architecture: str | None = None
    init: str | None = None
    bilm: str | None = None
    seed: NonNegativeInt = 0
    model: dict[str, Any] = {}
    tokenizer: Tokenizer = Tokenizer()
    vectors: Vectors | None = None
    classes: Annotated[list[str], Field(min_length=2)] | None = None
    data: Data = Data()
    sources: dict[str, Source | None] = {}
    augment: Augment = Augment()
    distill: Distill | None = None
    training: Training = Training()
    _overridden: list[str] = PrivateAttr([])  # the keys that were changed after the file was read

    @model_validator(mode="after")
    def _has_a_starting_point(self) -> Self:
        if not (self.architecture or self.init):
            raise ValueError("give an architecture to train, or a model to start from (`init`).")
        return self

    @model_validator(mode="after")
    def _the_rating_task_has_the_loss_to_itself(self) -> Self:
        if self.training.rating_task and (self.training.balance or self.is_language_model):
            raise ValueError("training.rating_task is for a classifier without training.balance. Turn one of them off.")
        return self

    @model_validator(mode="after")
    def _the_language_task_has_a_bilm_to_train(self) -> Self:
        if self.training.language_task and (self.init or not self.bilm or self.leaves_bilm_untrained):
            raise ValueError(
                "training.language_task is for a new ELMo Model 2 whose `bilm` is not frozen. Set it to 0."
            )
        return self

    @model_validator(mode="after")
    def _only_a_classifier_is_pushed(self) -> Self:
        if self.training.adversarial and self.is_language_model:
            raise ValueError("training.adversarial is for a classifier, not a language model. Set it to 0.")
        return self

    @model_validator(mode="after")
    def _only_a_classifier_has_a_linear_path(self) -> Self:
        if self.training.linear_path and self.is_language_model:
            raise ValueError("training.linear_path is for a classifier, not a language model. Set it to false.")
        return self

    @model_validator(mode="after")
    def _only_a_trained_start_is_kept(self) -> Self:
        if self.training.average_with_init not in (0, "auto") and (not self.init or self.is_language_model):
            raise ValueError("training.average_with_init is for fine-tuning a classifier. Pass `init`, or set it to 0.")
        return self

    @model_validator(mode="after")
    def _a_teachers_vectors_have_a_teacher(self) -> Self:
        if self.vectors and self.vectors.method == "teacher" and (self.vectors.bigrams or not self.distill):
            fault = "has no bigram vectors" if self.distill else "needs distill.teacher"
            raise ValueError(f"vectors.method is 'teacher', which {fault}. Pass vectors.method=skip-gram instead.")
        return self

    @model_validator(mode="after")
    def _sources_can_be_used(self) -> Self:
        for name, source in self.sources.items():
            # A stored recipe may have a source named "altered", so that name is refused only where it would clash.
            if name in RESERVED_ORIGINS or (name == "altered" and self.distill and self.distill.altered):
                raise ValueError(f"a source cannot be named '{name}', which the run's record uses. Rename it.")
            if not source:
                continue
            if source.clauses and not source.unlabelled:
                raise ValueError(f"the clauses of the source '{name}' have no labels of their own. Set unlabelled.")
            unused = source.unlabelled and not (self.vectors or self.is_language_model)
            if (unused or source.teacher) and not self.distill:
                raise ValueError(f"the source '{name}' is to be scored by a teacher. Set distill.teacher.")
        if self.classes and len(set(self.classes)) < len(self.classes):
            raise ValueError("classes names a label twice. Remove one.")
        return self

    @property
    def overridden(self) -> list[str]:
        return self._overridden

    def marked(self, overridden: list[str]) -> Self:
        self._overridden = overridden
        return self

    @property
    def is_language_model(self) -> bool:
        return self.architecture == "bilm"

    @property
    def leaves_bilm_untrained(self) -> bool:
        return self.model.get("variant") == "model1" or bool(self.model.get("freeze_bilm"))


def listed(teachers: Teachers | None) -> list[str]:
    return [teachers] if isinstance(teachers, str) else teachers or []


def _without_other_domains(recipe: Recipe, built_in: list[str]) -> Recipe:
    """Beside `--data`, a built-in recipe's sources are its other domains, so a stated `other_domains: 0` drops them."""
    if "other_domains" in recipe.data.model_fields_set and not recipe.data.other_domains and recipe.data.weight:
        recipe.sources = {name: source for name, source in recipe.sources.items() if name not in built_in}
    return recipe


def load_recipe(source: str, overrides: Sequence[str | dict[str, Any]] = ()) -> Recipe:
    """Read a built-in recipe or a YAML file, then apply overrides: "training.epochs=2", or nested dictionaries."""
    values, built_in = read_values(source, overrides)
    typed = [override.partition("=")[0].strip() for override in overrides if isinstance(override, str)]
    try:
        return _without_other_domains(Recipe.model_validate(values), built_in).marked(typed)
    except ValidationError as error:
        first = error.errors()[0]
        place = f"at {'.'.join(map(str, first['loc']))}" if first["loc"] else "at its top level"
        given = "" if first["type"] in ("value_error", "missing") else f", not {first['input']!r}."
        message = (
            "this key needs a value." if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
        )
        raise KsentError(f"In the recipe {source}, {place}: {message}{given}") from error
