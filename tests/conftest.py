import os
from typing import NamedTuple

# Before the libraries that read them are imported.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"

import pytest
import torch
from hypothesis import settings
from support import fit, save, tiny_model

from hf_ksent.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["KSENT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def trained_folder(tmp_path_factory):
    """A tiny TextCNN that gets `support.REVIEWS` right. Do not write to it."""
    model, tokenizer = tiny_model("textcnn")
    return save(tmp_path_factory.mktemp("trained"), fit(model, tokenizer), tokenizer)


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def ksent(capsys):
    """Run the command in this process: `ksent("predict", "좋다")`."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run
