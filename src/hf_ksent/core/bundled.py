"""The models that ship inside the package."""

from pathlib import Path

from hf_ksent.core.errors import KsentError, suggest

NSMC_MODELS = ("ksent-textcnn", "ksent-charcnn", "ksent-bilstm-attention", "ksent-elmo-bigru")
DEFAULT_MODEL = "ksent-textcnn"
REVIEW_MODEL, ASPECT_MODEL = "ksent-reviews", "ksent-aspects"
BUNDLED_MODELS = (*NSMC_MODELS, REVIEW_MODEL, ASPECT_MODEL)


def pretrained_path(name: str = DEFAULT_MODEL) -> str:
    """The folder of a bundled model, for `pipeline` and `from_pretrained`."""
    if name not in BUNDLED_MODELS:
        raise KsentError(f"There is no bundled model named '{name}'. {suggest(name, BUNDLED_MODELS)}")
    return str(Path(__file__).parents[1] / "pretrained" / name)
