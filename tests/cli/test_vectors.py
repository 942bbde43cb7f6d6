import json
import sys

import pytest
from support import TEXTS

from hf_ksent.vectors.files import read_vectors


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "texts.csv").write_text("\n".join(["text", *TEXTS]), encoding="utf-8")
    return tmp_path / "texts.csv"


@pytest.mark.parametrize(("method", "name"), [("skip-gram", "w.vec"), ("cbow", "w.bin"), ("fasttext", "w.txt.gz")])
def test_train_gives_a_vector_for_each_token(ksent, corpus, method, name):
    output = corpus.with_name(name)
    options = ["--method", method, "--size", 8, "--tokenizer", "prefix"]
    assert ksent("vectors", "train", "--data", corpus, "--output", output, *options).code == 0
    words, matrix = read_vectors(output)
    assert set(words) == {word[:2] for text in TEXTS for word in text.split()}
    assert matrix.shape == (len(words), 8)


def test_nearest_prints_words_as_text(ksent, tmp_path):
    (tmp_path / "w.vec").write_text("영화 1 0\n감자 0 1\n\x1b[2J 3 4\n", encoding="utf-8")
    assert ksent("vectors", "nearest", tmp_path / "w.vec", "영화").out == "0.600\t\\x1b[2J\n0.000\t감자\n"
    listed = json.loads(ksent("vectors", "nearest", tmp_path / "w.vec", "감자", "--top", 1, "--json").out)
    assert listed == [{"word": "\x1b[2J", "similarity": pytest.approx(0.8)}]


def test_nothing_is_overwritten_or_left_half_written(ksent, corpus, monkeypatch):
    train, output = ["vectors", "train", "--data", corpus, "--output"], corpus.with_name("w.vec")
    assert "data itself" in ksent(*train, corpus, "--overwrite").err
    assert "No word occurs 999 times" in ksent(*train, output, "--min-count", 999).err
    monkeypatch.setitem(sys.modules, "gensim", None)
    assert 'pip install ".[vectors]"' in ksent(*train, output).err
    assert list(corpus.parent.iterdir()) == [corpus]
    output.touch()
    assert "--overwrite" in ksent(*train, output).err
