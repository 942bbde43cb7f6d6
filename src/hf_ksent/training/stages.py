"""The recipes that a recipe runs first: the model that it starts from, and its biLM."""

import logging
from pathlib import Path

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError
from hf_ksent.training.recipe import Recipe, load_recipe, recipe_names

logger = logging.getLogger(__name__)

OWN_MIX = {"raw_per_rating", "other_domains", "weight", "teacher", "teacher_weight"}  # each stage has its own
OFF = {"other_domains": 0}  # but written reviews that are turned off stay off


def _tell_what_stays_behind(recipe: Recipe, stage: str, shared: tuple[str, ...]) -> None:
    keys = [key for key in recipe.overridden if not key.startswith(shared) or key.split(".")[-1] in OWN_MIX]
    if keys := [key for key in keys if key not in ("init", "bilm")]:
        logger.info(f"{', '.join(keys)}: not for {stage}, which keeps its own. To change it, train it by itself first.")


def init_stage(recipe: Recipe) -> Recipe | None:
    """The built-in recipe that `init` names, with the split, the model, the tokenizer and the biLM of `recipe`."""
    name = recipe.init
    if not name or name in BUNDLED_MODELS or Path(name).is_dir() or name not in recipe_names():
        return None
    shared = recipe.model_dump(include={"model", "tokenizer", "bilm"}, exclude_unset=True)
    if recipe.tokenizer.new_tokens:  # the vocabulary grows in this stage, not before it
        shared["tokenizer"].pop("new_tokens")
    data = recipe.data.model_dump(exclude=OWN_MIX) | ({} if recipe.data.other_domains or recipe.sources else OFF)
    sources = {key: source for key, source in recipe.sources.items() if source and load_recipe(name).sources.get(key)}
    places = {key: source.model_dump(exclude=OWN_MIX, exclude_unset=True) for key, source in sources.items()}
    stage = load_recipe(name, [shared, {"data": data, "sources": places}])
    if stage.is_language_model and not recipe.is_language_model:
        raise KsentError(f"{name} makes a language model, not a classifier. Pass bilm={name} to an ELMo recipe.")
    _tell_what_stays_behind(recipe, name, ("model.", "tokenizer.", "data.", *(f"sources.{key}." for key in places)))
    return stage.marked([key for key in recipe.overridden if key.startswith(("model.", "tokenizer."))])


def bilm_stage(recipe: Recipe, on_nsmc: bool) -> Recipe | None:
    """The recipe that `bilm` names. On NSMC it has the classifier's split, but reads all of raw/."""
    name = None if recipe.init else recipe.bilm
    if not name or name in BUNDLED_MODELS or not (name in recipe_names() or Path(name).is_file()):
        return None
    _tell_what_stays_behind(recipe, name, ("data.",))
    return load_recipe(name, [{"data": recipe.data.model_dump(exclude=OWN_MIX) if on_nsmc else {"raw": False}}])
