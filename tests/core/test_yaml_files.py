import pytest

from hf_ksent.core.errors import KsentError
from hf_ksent.core.yaml_files import line_of, parse_yaml, read_yaml

LAUGHS = "a0: &a0 [x, x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 30))


def test_aliases_and_merges_within_the_limits_work():
    assert parse_yaml("a: &a {b: 배송}\nc: {<<: *a, d: 1}", "x") == {"a": {"b": "배송"}, "c": {"b": "배송", "d": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUGHS, "line 6: it holds more than 50,000 values"),
        (CHAIN, "line 19: it is nested"),
        ("a: &a [*a]", "line 1: it is nested"),
        ("a: 1\nb: " + "[" * 5000, "line 2: it is nested"),
        ("- " * 5000 + "x", "line 1: it is nested"),
        ("#" * 2_000_000, "limit of 1 MB"),
        ("a: 1\nb: 2\na: 3", "line 3: the key 'a' is given twice"),
        ("a: 1\nb: 2024-13-45", "line 2: this value"),
        ("a: 1\nb: [1,\nc: 2", "from line 2"),
        ("a: 1\nb: \0", "line 2"),
        ("a: 1\nb: 배송".encode("cp949"), "line 2: .* UTF-8"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, message):
    (path := tmp_path / "bad.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(KsentError, match=message):
        read_yaml(path)


def test_the_line_of_a_value():
    text = "a: 1\nb:\n  words:\n    - x\n    - y\n"
    assert [line_of(text, keys) for keys in (["b"], ["b", "words", 1], ["b", "absent", 0])] == [2, 5, 2]
