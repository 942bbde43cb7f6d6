"""Recipes for the tiny models of `support`."""

import yaml
from support import BILM, VARIANTS

TRAINING = {"epochs": 3, "batch_size": 16, "learning_rate": 0.02}


def write_recipe(folder, variant, **sections):
    """A recipe file for a row of `VARIANTS`, or for "bilm". `sections` are merged in one level deep."""
    architecture, kind, model = ("bilm", "bpe", BILM) if variant == "bilm" else VARIANTS[variant]
    recipe = {"architecture": architecture, "model": model, "tokenizer": {"kind": kind, "vocab_size": 90}}
    recipe["training"] = TRAINING
    if "linear_features" in model:  # which training settles
        recipe["model"] = {key: value for key, value in model.items() if key != "linear_features"}
        recipe["training"] = {**TRAINING, "linear_path": True}
    if "bilm" in model:
        bilm_folder = folder / f"for-{variant}"
        bilm_folder.mkdir(exist_ok=True)
        bilm = write_recipe(bilm_folder, "bilm", model=model["bilm"], training={"max_steps": 2})
        recipe["bilm"] = str(bilm)
    if model.get("variant") in ("static", "multichannel"):
        recipe["vectors"] = {"epochs": 1}
    for name, keys in sections.items():
        recipe[name] = {**recipe.get(name, {}), **keys} if isinstance(keys, dict) else keys
    path = folder / f"{variant}.yaml"
    path.write_text(yaml.safe_dump(recipe))
    return path
