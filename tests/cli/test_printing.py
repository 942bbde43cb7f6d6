import io
import json

import pytest

from hf_ksent.cli.printing import print_json


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp949", "latin-1"])
def test_json_is_valid_utf8_in_any_locale(monkeypatch, encoding):
    output, text = io.BytesIO(), "좋다 é 👍 \x9b"
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(output, encoding, "backslashreplace", write_through=True))
    print_json(text)
    line = output.getvalue().decode()
    assert json.loads(line) == text
    assert ("좋다" in line, "\x9b" in line) == (encoding == "utf-8", False)
