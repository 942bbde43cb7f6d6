import pytest

from hf_ksent import KsentError
from hf_ksent.tables import decoding

TEXT = "똠양꿍이 뷁 소리 나게 맛있다\r\n또 올게요\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize("lead", range(1, 5))
def test_a_sample_may_end_inside_a_character_or_start_after_much_ascii(tmp_path, monkeypatch, encoding, lead):
    monkeypatch.setattr(decoding, "SAMPLE_BYTES", 64)
    text = "a" * (128 + lead) + TEXT * 20
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert decoding.read_text(tmp_path / "a.txt") == text.replace("\r\n", "\n")


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
@pytest.mark.parametrize("text", ["최고!", "별로~", "좋다.\n", "굿~!", "★★", "♥", ""])
def test_a_short_or_odd_text_is_not_misread(text, encoding):
    assert decoding.decode(text.encode(encoding), "The text") == text


def test_a_change_of_encoding_past_the_sample_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "SAMPLE_BYTES", 64)
    (tmp_path / "a.txt").write_bytes((TEXT * 20).encode() + TEXT.encode("cp949"))
    with pytest.raises(KsentError, match="Save it as UTF-8"):
        decoding.read_text(tmp_path / "a.txt")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(KsentError, match=r"Cannot read .*gone\.txt"):
        decoding.read_text(tmp_path / "gone.txt")
