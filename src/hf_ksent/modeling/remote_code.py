"""Saving the code beside the weights, so that a saved model loads where hf_ksent is not installed."""

import json
import shutil
import warnings
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig
from transformers.dynamic_module_utils import get_relative_import_files

EXPLANATION_TASK = "text-explanation"
CODE_KEYS = ("auto_map", "custom_pipelines")

# transformers fetches a module along with what it imports. This one imports every class, so a model that was loaded
# as remote code has the pipeline's files at hand when it is saved again.
INDEX_MODULE = "ksent_classes"


def _source(module: str) -> Path:
    """The three published folders are one flat folder on the Hub, and side by side when installed."""
    here = Path(__file__).parent
    return here / f"{module}.py" if (here / f"{module}.py").exists() else here.parent / "explaining" / f"{module}.py"


def save_code(config: PreTrainedConfig, folder: Path) -> None:
    """Copy the architecture's files into `folder`, and name its classes in the config.json that is there."""
    package, _, module = type(config).__module__.rpartition(".")
    if package != __package__:  # a user's subclass, whose code is theirs to register
        return
    name = type(config).__name__.removesuffix("Config")
    head = "ForPreTraining" if config.model_type == "ksent-bilm" else "ForSequenceClassification"
    classes = {"AutoConfig": f"{name}Config", "AutoModel": f"{name}Model", f"AutoModel{head}": f"{name}{head}"}
    imports = {module: list(classes.values())}

    path = folder / "config.json"
    saved = json.loads(path.read_bytes())
    # A class that the user registered in place of ours stays.
    ours = (f"{module}.", f"{INDEX_MODULE}.")
    theirs = {auto: target for auto, target in saved.get("auto_map", {}).items() if not target.startswith(ours)}
    saved["auto_map"] = {auto: f"{INDEX_MODULE}.{target}" for auto, target in classes.items()} | theirs
    if head == "ForSequenceClassification":
        imports["explanation_pipeline"] = ["TextExplanationPipeline"]
        task = {"impl": f"{INDEX_MODULE}.TextExplanationPipeline", "pt": [f"AutoModel{head}"], "type": "text"}
        saved["custom_pipelines"] = {**saved.get("custom_pipelines", {}), EXPLANATION_TASK: task}

    files = {Path(file) for source in map(_source, imports) for file in [source, *get_relative_import_files(source)]}
    present = [file for file in files if (folder / file.name).exists()]
    clashes = sorted(file.name for file in present if (folder / file.name).read_bytes() != file.read_bytes())
    if clashes and not (folder / f"{INDEX_MODULE}.py").exists():  # not ours from an earlier save
        warnings.warn(
            f"{folder} has its own {', '.join(clashes)}, so the model is saved without its code.", stacklevel=2
        )
        return
    for file in files:
        shutil.copyfile(file, folder / file.name)
    lines = [f"from .{source} import {', '.join(names)}\n" for source, names in imports.items()]
    index = '"""The classes that config.json names. Written by hf_ksent."""\n\n' + "".join(lines)
    (folder / f"{INDEX_MODULE}.py").write_text(index, encoding="utf-8")
    path.write_text(json.dumps(saved, indent=2, sort_keys=True) + "\n", encoding="utf-8")


def without_remote_pipeline(config_dict: dict[str, Any]) -> dict[str, Any]:
    """A config's own pipeline overrides the installed one and demands `trust_remote_code`, so drop it."""
    tasks = config_dict.get("custom_pipelines")
    if not isinstance(tasks, dict):
        return config_dict
    return {**config_dict, "custom_pipelines": {task: tasks[task] for task in tasks if task != EXPLANATION_TASK}}
