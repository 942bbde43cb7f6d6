import json

import pytest
from huggingface_hub.errors import StrictDataclassError
from transformers import AutoConfig

from hf_ksent.modeling.base_config import FORMAT_VERSION, NEWEST_FORMAT
from hf_ksent.modeling.bilm import BiLMConfig
from hf_ksent.modeling.bilstm import BiLSTMConfig
from hf_ksent.modeling.charcnn import CharCNNConfig
from hf_ksent.modeling.elmo_bigru import ElmoBiGRUConfig
from hf_ksent.modeling.textcnn import TextCNNConfig


@pytest.mark.parametrize(
    ("config", "settings", "message"),
    [
        (TextCNNConfig, {"kernel_sizes": []}, "kernel_sizes is empty: give at least one"),
        (TextCNNConfig, {"kernel_sizes": [3, 0]}, r"kernel_sizes is \[3, 0\]: use positive"),
        (TextCNNConfig, {"variant": "dynamic"}, "dynamic"),
        (TextCNNConfig, {"dropout": 1}, "dropout is 1: use a rate"),
        (TextCNNConfig, {"max_norm": -3}, "max_norm is -3: use a positive"),
        (BiLSTMConfig, {"hidden_size": 0}, "hidden_size is 0: use positive"),
        (BiLSTMConfig, {"hidden_size": "wide"}, "hidden_size"),
        (CharCNNConfig, {"input_length": 122}, "input_length is 122, too short.*at least 123"),
        (CharCNNConfig, {"pool_sizes": [3]}, "one of each for every convolution"),
        (BiLMConfig, {"filters": [8]}, "a filter count per width"),
        (BiLMConfig, {"max_token_bytes": 5}, "max_token_bytes is 5: use at least the widest kernel, 6"),
        (ElmoBiGRUConfig, {"bilm": None}, "give a biLM, or use 'model1'"),
        (ElmoBiGRUConfig, {"bilm": {"lstm_layers": 0}}, "lstm_layers is 0"),
        (ElmoBiGRUConfig, {"bigrams": "lstm"}, "lstm"),
    ],
)
def test_an_impossible_config_is_refused_when_it_is_built(config, settings, message):
    with pytest.raises(StrictDataclassError, match=message):
        config(**settings)


def test_a_newer_format_is_refused_before_its_fields_are_read(tmp_path):
    TextCNNConfig().save_pretrained(tmp_path)
    saved = json.loads((tmp_path / "config.json").read_text())
    assert saved["format_version"] == FORMAT_VERSION

    newer = saved | {"format_version": NEWEST_FORMAT + 1, "filters": {"a": "new form"}}
    (tmp_path / "config.json").write_text(json.dumps(newer))
    with pytest.raises(ValueError, match="upgrade hf_ksent"):
        AutoConfig.from_pretrained(tmp_path)
