"""Whatever `--data` names, as labelled examples or as plain texts."""

from hf_ksent.datasets.examples import Examples, LabelOptions
from hf_ksent.datasets.nsmc import load_nsmc


def load_examples(source: str, split: str, options: LabelOptions | None = None) -> Examples:
    """The `train` or `test` split of a data set. A single file is the same for both."""
    return load_nsmc(source, split)


def load_texts(source: str, options: LabelOptions | None = None) -> list[str]:
    """The non-blank texts of a file, or of a data set's training split, labelled or not."""
    return load_nsmc(source, "train").texts
