"""What every architecture's config has in common."""

from pathlib import Path
from typing import Any

from huggingface_hub.dataclasses import strict
from transformers import PreTrainedConfig

from .remote_code import save_code, without_remote_pipeline

FORMAT_VERSION, LINEAR_PATH_FORMAT = 1, 2  # a model is saved in the oldest format that can hold it
NEWEST_FORMAT = LINEAR_PATH_FORMAT


class NewerFormatError(ValueError):
    """A config from a later release."""


@strict
class KsentConfig(PreTrainedConfig):
    """`max_norm` caps the L2 norm of each class's output weights while training (Kim 2014).

    `linear_features` is the number of n-grams in the linear path, which fine-tuning adds.
    """

    format_version: int = FORMAT_VERSION
    vocab_size: int = 8000
    pad_token_id: int = 0
    dropout: float | int = 0.5
    max_norm: float | int | None = None
    linear_features: int | None = None

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        # Before any field is parsed, since a newer format may have changed them.
        version = config_dict.get("format_version", FORMAT_VERSION)
        if isinstance(version, int) and version > NEWEST_FORMAT:
            raise NewerFormatError(
                f"This model has format version {version}, and this release reads up to {NEWEST_FORMAT}: "
                "upgrade hf_ksent."
            )
        # A head of another size is for another task, which its first labels then settle.
        saved = len(config_dict.get("id2label") or "01")
        if (kwargs.get("num_labels") or len(kwargs.get("id2label") or ()) or saved) != saved:
            config_dict = {**config_dict, "problem_type": None}
        installed = not cls.is_remote_code()
        return super().from_dict(without_remote_pipeline(config_dict) if installed else config_dict, **kwargs)

    def save_pretrained(self, save_directory: str | Path, *args: Any, **kwargs: Any) -> None:
        # On every save, since Trainer's push_to_hub uploads what a plain save wrote.
        super().save_pretrained(save_directory, *args, **kwargs)
        save_code(self, Path(save_directory))

    def describe(self) -> str:
        """How a model card names this network."""
        return f"a {self.model_type} network"

    def validate_sizes(self) -> None:
        for name, value in vars(self).items():
            if name.endswith(("_size", "_sizes", "filters", "_layers", "_buckets", "_features")) and value is not None:
                numbers = value if isinstance(value, list | tuple) else [value]
                if any(number < 1 for number in numbers):
                    raise ValueError(f"{name} is {value}: use positive numbers.")
            if name.endswith("dropout") and not 0 <= value < 1:
                raise ValueError(f"{name} is {value}: use a rate from 0 up to, but not including, 1.")
        if self.max_norm is not None and self.max_norm < 0:
            raise ValueError(f"max_norm is {self.max_norm}: use a positive number, or None for no cap.")
