"""Writing the files of a Hub repository to a folder."""

import json
import shutil
from pathlib import Path

from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id
from transformers.dynamic_module_utils import custom_object_save

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.export.graph_files import complete_folder
from hf_ksent.hub.cards import card_text
from hf_ksent.modeling.remote_code import CODE_KEYS, save_code
from hf_ksent.runtime.locating import GRAPH_FILE, MODEL_FILES, RECORD_FILES, model_folder
from hf_ksent.torch_runtime.checkpoints import open_folder


def _write_json(path: Path, values: dict) -> None:
    path.write_text(json.dumps(values, indent=2, sort_keys=True, ensure_ascii=False) + "\n", encoding="utf-8")


def copy_without_code(source: Path, target: Path) -> None:
    """Copy a model's data files, as a bundled folder holds them. The weights keep their bytes, and so their dtype."""
    target.mkdir(parents=True, exist_ok=True)
    for name in (*MODEL_FILES, GRAPH_FILE, *RECORD_FILES):
        if (source / name).is_file():
            shutil.copyfile(source / name, target / name)
    # fp16 weights are to run in fp32, which is many times faster on a CPU.
    for name, changes in [("config.json", {"dtype": "float32"}), ("tokenizer_config.json", {})]:
        values = json.loads((target / name).read_bytes())
        _write_json(target / name, {key: values[key] for key in values if key not in CODE_KEYS} | changes)


def check_repository_name(repository: str) -> None:
    try:
        validate_repo_id(repository)
        valid = "/" in repository and repository.isascii() and repository.isprintable()
    except HFValidationError:
        valid = False
    if not valid:
        raise KsentError(
            f"'{repository}' is not a repository name. Write org/name, in English letters, digits, '-', '_' and '.'."
        )


def stage(model: str | Path, repository: str, folder: Path, license: str | None = None) -> None:
    """Write what `repository` is to hold: the model's data and graph, this release's code for it, and a card."""
    check_repository_name(repository)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise KsentError(f"{folder} already exists and is not an empty folder. Name a new one.")
    source = model_folder(model)
    network, tokenizer = open_folder(source, str(model), classifier_only=False)  # never publish what does not load
    card = card_text(source, repository.split("/")[1], repository, license)

    with staged(folder.resolve()) as draft:
        copy_without_code(source, draft)
        complete_folder(draft)
        save_code(network.config, draft)
        tokenizer_config = json.loads((draft / "tokenizer_config.json").read_bytes())
        custom_object_save(tokenizer, draft, tokenizer_config)
        _write_json(draft / "tokenizer_config.json", tokenizer_config)
        (draft / "README.md").write_text(card, encoding="utf-8")
