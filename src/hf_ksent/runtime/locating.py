"""Finding a saved model: by a bundled name, a path or a Hub id."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hf_ksent.core.bundled import BUNDLED_MODELS, pretrained_path
from hf_ksent.core.errors import KsentError, suggest

MODEL_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
GRAPH_FILE = "graph.onnx"
RECORD_FILES = ("training.json", "evaluation.json")
HUB_ID = re.compile(r"(\w[\w.-]*)/\w[\w.-]*", re.ASCII)
REPLACE_IT = "Copy, download or train it again."


def model_folder(model: str | Path, revision: str | None = None) -> Path:
    """The folder of a bundled name, a path or a Hub id, checked to hold one of our models."""
    if not isinstance(model, str | Path):
        raise KsentError(f"The model is a {type(model).__name__}. Give a bundled model's name, a folder or a Hub id.")
    name = str(model)
    folder = Path(pretrained_path(name)) if model in BUNDLED_MODELS else Path(model).expanduser()
    if is_hub_id(model):
        folder = _download(name, revision)
    elif not name or not folder.is_dir():
        raise KsentError(_no_such_model(name, folder))
    elif revision is not None:
        raise KsentError(f"revision is '{revision}', but {name} is on this computer, not the Hub. Leave it out.")
    check_kind(folder, name)
    if missing := [file for file in MODEL_FILES if not (folder / file).is_file()]:
        raise KsentError(f"The model {name} is incomplete: it has no {' and no '.join(missing)}. {REPLACE_IT}")
    return folder


def is_hub_id(model: str | Path) -> bool:
    """`runs/typo` is a mistyped path where there is a folder `runs`, and is never sent to the Hub."""
    match = isinstance(model, str) and HUB_ID.fullmatch(model)
    return bool(match and not Path(match[1]).exists())


def _no_such_model(name: str, folder: Path) -> str:
    if name in BUNDLED_MODELS:
        return f"The bundled model {name} is missing from this installation. Install hf_ksent again."
    if folder.is_file():
        return f"{name} is a file. Give the model's folder, which holds config.json."
    if folder.name != name and name:
        return f"There is no model folder {name}. Check the path."
    return f"'{name}' is not a bundled model, a folder or a Hub id (org/name). {suggest(name, BUNDLED_MODELS)}"


def check_kind(folder: Path, name: str) -> str:
    """The model's `model_type`, if it is one of ours."""
    try:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type", "unnamed")
    except FileNotFoundError as error:
        raise KsentError(f"{name} is not a model: it has no config.json. Give a folder from ksent train.") from error
    except (OSError, ValueError, AttributeError) as error:
        raise KsentError(damaged(name, "config.json", error)) from error
    if not str(kind).startswith("ksent-"):
        raise KsentError(f"{name} holds a model of type '{kind}', not one of hf_ksent's. Load it with transformers.")
    return kind


def _download(repository: str, revision: str | None) -> Path:
    """Fetch data files by name, so never code or a pickle. The config comes first, to refuse other models early."""
    from huggingface_hub import hf_hub_download, snapshot_download

    with _hub_errors(repository, revision):
        folder = Path(hf_hub_download(repository, "config.json", revision=revision)).parent
    check_kind(folder, repository)
    with _hub_errors(repository, revision):
        try:
            snapshot_download(
                repository, revision=folder.name, allow_patterns=[*MODEL_FILES, GRAPH_FILE, *RECORD_FILES]
            )
        except Exception:
            if not all((folder / file).is_file() for file in MODEL_FILES):  # offline, a cached copy will do
                raise
    return folder


@contextmanager
def _hub_errors(repository: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors
    from huggingface_hub.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it prints two lines at each retry
    try:
        yield
    except (
        Exception
    ) as error:  # the client lets its HTTP library's errors through, and those share no base with its own
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        if isinstance(error, errors.RevisionNotFoundError):
            problem = f"it has no revision '{revision}'. Give a branch, a tag or a commit"
        elif isinstance(error, errors.RemoteEntryNotFoundError):
            problem = "it has no config.json, so it is not a model. Check the id"
        elif isinstance(error, errors.GatedRepoError) or status == 403:
            problem = "you have no permission to read it. Ask for access, then run: hf auth login"
        elif isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError) or status in (401, 404):
            problem = "there is no such folder or repository. Check the id; if it is private, run: hf auth login"
        elif status == 429:
            problem = "the Hub is limiting your requests. Try again in a few minutes"
        elif status == 402:
            problem = "the Hub asks for payment (error 402). Its owner has to see to the account's plan or storage"
        elif status and status >= 400:
            remedy = "Try again later" if status >= 500 else "Check the id, and the repository's page"
            problem = f"the Hub answered with error {status}. {remedy}"
        elif isinstance(error, OSError) and error.filename:
            problem = f"cannot write {error.filename} ({error.strerror}). Set HF_HOME to a folder that you can write to"
        else:
            problem = "the connection failed and the cache has no copy. Check the network and HF_HUB_OFFLINE"
        raise KsentError(f"Cannot get {repository} from the Hub: {problem}.") from error
    finally:
        logging.set_verbosity(verbosity)


def damaged(name: str, part: str, cause: Exception | str) -> str:
    reason = (str(cause).strip().splitlines() or [type(cause).__name__])[-1].strip()[:200]
    return f"The model {name} is damaged: {part} cannot be used ({reason}). {REPLACE_IT}"
