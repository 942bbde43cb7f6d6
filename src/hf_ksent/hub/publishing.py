"""Uploading a staged repository in one commit."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, ModelInfo, constants, get_token
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError
from huggingface_hub.utils import disable_progress_bars
from huggingface_hub.utils import logging as hub_logging

from hf_ksent.core.errors import KsentError
from hf_ksent.hub.staging import check_repository_name, stage
from hf_ksent.runtime.locating import GRAPH_FILE, RECORD_FILES

OF_AN_EARLIER_MODEL = {*RECORD_FILES, GRAPH_FILE, "training_args.bin", "pytorch_model.bin"}
WEIGHT_SUFFIXES = (".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".gguf", ".onnx", ".h5", ".msgpack", ".pkl")
PROBLEMS = {
    400: "the Hub refused the card or a file. Check the licence's id, and see the files with `stage`",
    401: "the Hub does not accept your token. Run: hf auth login",
    402: "this needs a paid plan, or more storage than the account has. See its billing page on the Hub",
    403: "you have no permission to write there. Use a token with write access to that user or organisation",
    404: "the Hub has no such user, organisation or repository. Check the name",
    409: "the name is taken, or another upload to it is under way. Choose another name, or let that upload end",
    412: "someone changed it during the upload. Look at their change, then publish again",
    413: "the Hub finds a file or the commit too large. See the files with `stage`",
    429: "the Hub is limiting your requests. Try again in a few minutes",
}


def publish(model: str | Path, repository: str, private: bool = False, license: str | None = None) -> str:
    """Create or update `repository`, and return its address."""
    check_repository_name(repository)
    if constants.is_offline_mode():
        raise KsentError("HF_HUB_OFFLINE is set, so nothing can be uploaded. Unset it, or use `stage`.")
    if not get_token():
        raise KsentError("Publishing needs a Hub token with write access. Run: hf auth login (or set HF_TOKEN).")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "repository"
        stage(model, repository, folder, license)
        with _one_line_errors(repository):
            return _upload(HfApi(), folder, repository, private)


def _upload(api: HfApi, folder: Path, repository: str, private: bool) -> str:
    existing = _existing(api, repository)
    remote = {file.rfilename for file in existing.siblings or ()} if existing else set()
    if existing:
        _check_same_kind(api, existing, remote, folder)
        if private and not existing.private:
            raise KsentError(
                f"{repository} exists and is public. Make it private on the Hub, or leave out `private=True`."
            )
    else:
        api.create_repo(repository, private=private or None)
    files = {path.name: path for path in sorted(folder.iterdir())}
    api.create_commit(
        repository,
        [
            *(CommitOperationAdd(name, path) for name, path in files.items()),
            *(CommitOperationDelete(name) for name in sorted(remote & OF_AN_EARLIER_MODEL - set(files))),
        ],
        commit_message="Publish the model with hf_ksent",
        parent_commit=existing.sha if existing else None,  # what was checked is what gets replaced
    )
    return f"{api.endpoint}/{repository}"


def _existing(api: HfApi, repository: str) -> ModelInfo | None:
    try:
        return api.model_info(repository)
    except GatedRepoError:
        raise
    except RepositoryNotFoundError:
        return None


def _check_same_kind(api: HfApi, existing: ModelInfo, remote: set[str], folder: Path) -> None:
    found = next((f"the weights {name}" for name in sorted(remote) if name.endswith(WEIGHT_SUFFIXES)), None)
    ours = json.loads((folder / "config.json").read_bytes())["model_type"]
    if "config.json" in remote:
        path = api.hf_hub_download(existing.id, "config.json", revision=existing.sha, cache_dir=folder.parent / "cache")
        try:
            kind = json.loads(Path(path).read_bytes())["model_type"]
        except (ValueError, KeyError, TypeError):
            kind = "unnamed"
        found = None if kind == ours else f"a model of type '{kind}'"
    if found:
        raise KsentError(f"{existing.id} holds {found}, not a {ours}. Publish under another name.")


@contextmanager
def _one_line_errors(repository: str) -> Iterator[None]:
    """The client's own messages are never repeated, nor its retries logged: they can quote a token or a signed URL."""
    verbosity = hub_logging.get_verbosity()
    hub_logging.set_verbosity_error()
    try:
        with disable_progress_bars():  # a failed upload leaves its bar open, on the error's line
            yield
    except KsentError:
        raise
    except Exception as error:  # the client, its HTTP library and its uploader share no base class
        raise KsentError(f"Cannot publish to {repository}: {_problem(error)}.") from None
    finally:
        hub_logging.set_verbosity(verbosity)


def _problem(error: Exception) -> str:
    cause: BaseException | None = error
    while cause is not None:
        if status := getattr(getattr(cause, "response", None), "status_code", None):
            remedy = "Try again later" if status >= 500 else "Check the name, and your account's rights and plan"
            return PROBLEMS.get(status, f"the Hub answered with error {status}. {remedy}")
        cause = cause.__cause__
    return (
        f"the upload broke off ({type(error.__cause__ or error).__name__}). "
        "The repository holds no half-written model: check the connection and publish again"
    )
