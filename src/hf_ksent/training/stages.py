"""The recipes that a recipe runs first: the model that it starts from, its teachers and its biLM."""

import logging
from pathlib import Path
from typing import Any

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError
from hf_ksent.training.recipe import Recipe, listed, load_recipe
from hf_ksent.training.recipe_files import recipe_names

logger = logging.getLogger(__name__)

OWN_MIX = {"raw_per_rating", "other_domains", "weight", "teacher", "teacher_weight"}  # each stage has its own
PLACE_AND_SPLIT = {"data", "validation", "validation_data", "split_seed", "max_rows"}


def _is_stage(name: str | None) -> bool:
    return name in recipe_names() and name not in BUNDLED_MODELS and not Path(name).is_dir()


def _shared_data(recipe: Recipe) -> dict[str, Any]:
    """A stage must not learn from the rows that the recipe validates on, nor from other domains that are turned off."""
    off = {} if recipe.data.other_domains or recipe.sources else {"other_domains": 0}
    return recipe.data.model_dump(exclude=OWN_MIX) | off


def _stage(recipe: Recipe, name: str, shared: dict[str, Any]) -> Recipe:
    """The recipe `name`, with `shared` and with the place and the split of each source that both have."""
    own = load_recipe(name).sources
    places = {key: source.model_dump(include=PLACE_AND_SPLIT) for key, source in recipe.sources.items() if source}
    shared = shared | {"sources": {key: place for key, place in places.items() if own.get(key)}}

    def reaches(key: str) -> bool:
        values: Any = shared
        for part in key.split("."):
            if not isinstance(values, dict) or part not in values:
                return False
            values = values[part]
        return True

    if behind := [key for key in recipe.overridden if not reaches(key) and key not in ("init", "bilm")]:
        logger.info(f"{', '.join(behind)}: not for {name}, which keeps its own. To change it, train it alone first.")
    return load_recipe(name, [shared]).marked(list(filter(reaches, recipe.overridden)))


def init_stage(recipe: Recipe) -> Recipe | None:
    """The built-in recipe that `init` names, with the split, the model, the tokenizer and the biLM of `recipe`."""
    if not recipe.init or not _is_stage(recipe.init):
        return None
    growth = {"new_tokens", "strip_markup"} if recipe.tokenizer.new_tokens else set()  # comes after that stage
    shared = recipe.model_dump(
        include={"model", "tokenizer", "bilm"}, exclude={"tokenizer": growth}, exclude_unset=True
    )
    refused = "language_task" in recipe.training.model_fields_set  # with `init` it can only be 0
    if refused or recipe.leaves_bilm_untrained or recipe.bilm in BUNDLED_MODELS:  # a classifier has no softmax
        shared["training"] = {"language_task": 0}
    stage = _stage(recipe, recipe.init, shared | {"data": _shared_data(recipe)})
    if stage.is_language_model and not recipe.is_language_model:
        raise KsentError(
            f"{stage.name} makes a language model, not a classifier. Pass bilm={stage.name} to an ELMo recipe."
        )
    return stage


def teacher_stages(recipe: Recipe) -> list[Recipe]:
    """The built-in recipes that are named as teachers, with the split of `recipe`."""
    readings = [recipe.distill, recipe.data, *recipe.sources.values()] if recipe.distill else []
    names = dict.fromkeys(name for reading in readings if reading for name in listed(reading.teacher))
    return [_stage(recipe, name, {"data": _shared_data(recipe)}) for name in names if _is_stage(name)]


def bilm_stage(recipe: Recipe, on_nsmc: bool) -> Recipe | None:
    """The recipe that `bilm` names. On NSMC it has the classifier's split, but reads all of raw/."""
    name = None if recipe.init else recipe.bilm
    if not name or name in BUNDLED_MODELS or not (name in recipe_names() or Path(name).is_file()):
        return None
    if not on_nsmc:  # it is given the classifier's training texts, so how they were read and split does reach it
        recipe = recipe.model_copy().marked([key for key in recipe.overridden if not key.startswith("data.")])
    return _stage(recipe, name, {"data": _shared_data(recipe) if on_nsmc else {"raw": False}})
