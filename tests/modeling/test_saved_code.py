import pytest
from support import save, tiny_model

import hf_ksent


def test_saving_never_overwrites_a_users_own_source_file(tmp_path):
    (tmp_path / "textcnn.py").write_text("mine")
    with pytest.warns(UserWarning, match="textcnn.py"):
        save(tmp_path, *tiny_model("textcnn"))
    assert (tmp_path / "textcnn.py").read_text() == "mine"
    assert hf_ksent.load(tmp_path).labels == ["negative", "positive"]
