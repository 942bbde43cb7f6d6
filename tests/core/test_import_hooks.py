import importlib
import importlib.util
import sys

import pytest

from hf_ksent.core.import_hooks import after_import


@pytest.mark.parametrize("order", ["before", "after", "after_a_look"])
def test_the_hook_runs_once_the_package_is_whole(tmp_path, monkeypatch, order):
    name, seen = f"hooked_{order}", []
    (tmp_path / f"{name}.py").write_text("value = 7")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    if order == "before":
        importlib.import_module(name)
    after_import(name, lambda module: seen.append(module.value))
    if order == "after_a_look":
        assert importlib.util.find_spec(name) and not seen
    importlib.import_module(name)
    assert seen == [7]
