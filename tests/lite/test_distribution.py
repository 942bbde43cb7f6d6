import re
import tomllib
from pathlib import Path

import hf_ksent
from hf_ksent.core.errors import FULL_PACKAGE_ONLY, LITE_EXTRAS

ROOT = Path(__file__).parents[2]
FULL, LITE = (tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"] for folder in (".", "lite"))


def test_the_two_distributions_agree():
    assert FULL["version"] == LITE["version"] == hf_ksent.__version__
    assert set(LITE["dependencies"]) < set(FULL["dependencies"])
    assert LITE["optional-dependencies"].items() <= FULL["optional-dependencies"].items()
    assert set(LITE["optional-dependencies"]) == LITE_EXTRAS


def test_each_library_that_is_left_out_gets_the_message():
    left_out = {re.match(r"[\w-]+", line)[0] for line in set(FULL["dependencies"]) - set(LITE["dependencies"])}
    assert {name.replace("scikit-learn", "sklearn") for name in left_out} == FULL_PACKAGE_ONLY
