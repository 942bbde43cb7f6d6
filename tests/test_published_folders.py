"""The three folders that go to the Hub as they are must work as one flat folder, without hf_ksent."""

import ast
import sys
from pathlib import Path

import pytest
from transformers.dynamic_module_utils import get_imports, get_relative_imports

import hf_ksent
from hf_ksent.modeling.remote_code import INDEX_MODULE

FILES = [
    path
    for folder in ("modeling", "tokenization", "explaining")
    for path in sorted((Path(hf_ksent.__file__).parent / folder).rglob("*.py"))
    if path.name != "__init__.py"
]
ALWAYS_INSTALLED = {"torch", "transformers", "huggingface_hub", "tokenizers", "safetensors", "numpy", "tqdm"}


def test_file_names_are_unique_and_hide_no_module():
    names = [path.stem for path in FILES] + [INDEX_MODULE]
    assert len(set(names)) == len(names) > 10
    assert not set(names) & (sys.stdlib_module_names | ALWAYS_INSTALLED)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_imports_only_its_siblings_and_what_transformers_brings(path):
    siblings = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            assert node.level == 1 and path.with_name(f"{node.module}.py") in FILES, ast.unparse(node)
            siblings.add(node.module)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            assert "hf_ksent" not in ast.unparse(node)
    assert set(get_relative_imports(path)) == siblings  # transformers finds them by a pattern, even in a docstring
    assert set(get_imports(path)) <= sys.stdlib_module_names | ALWAYS_INSTALLED  # all but those inside `try`
