import json
import random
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


@pytest.fixture
def royals(tmp_path):
    (tmp_path / "w.vec").write_text("남자 1 0 0\n여자 0 1 0\n왕 3 0 4\n여왕 0 3 4\n[PAD] 0 0 0\n", encoding="utf-8")
    return tmp_path / "w.vec"


def test_similarity(ksent, royals):
    assert ksent("vectors", "similarity", royals, "왕", "여왕").out == "0.640\n"
    answer = json.loads(ksent("vectors", "similarity", royals, "남자", "왕", "--json").out)
    assert answer == {"words": ["남자", "왕"], "similarity": pytest.approx(0.6)}


def test_analogy(ksent, royals):
    assert ksent("vectors", "analogy", royals, "남자", "왕", "여자").out == "0.924\t여왕\n0.000\t[PAD]\n"
    answer = json.loads(ksent("vectors", "analogy", royals, "남자", "왕", "여자", "--top", 1, "--json").out)
    assert answer == [{"word": "여왕", "similarity": pytest.approx(1.24 / 1.8**0.5)}]


@pytest.mark.parametrize("query", ["nearest", "similarity 왕", "analogy 남자 왕"])
def test_an_unknown_word_needs_fasttext(ksent, royals, query):
    command, *words = query.split()
    result = ksent("vectors", command, royals, *words, "여왕님")
    assert result.code == 1
    assert "no vector for '여왕님'. Did you mean '여왕'?" in result.err
    assert "--method fasttext" in result.err


TOPICS = [[f"{stem}{ending}" for ending in "이가은는을를도만에의과로"] for stem in ("배송", "가격", "품질", "색상")]


@pytest.fixture
def train_on_topics(ksent, tmp_path):
    """Each text keeps to the words of one topic."""
    rng = random.Random(0)
    texts = [" ".join(rng.sample(topic, 6)) for topic in TOPICS * 100]
    (tmp_path / "topics.csv").write_text("\n".join(["text", *texts]), encoding="utf-8")
    command = ["vectors", "train", "--data", tmp_path / "topics.csv", "--output", tmp_path / "w.vec", "--size", 16]
    return lambda *options: ksent(*command, *options).err


@pytest.mark.parametrize(("method", "epochs"), [("skip-gram", 204), ("cbow", 300), ("fasttext", 204)])
def test_the_defaults_part_the_topics_of_a_small_corpus(train_on_topics, tmp_path, method, epochs):
    notes = train_on_topics("--method", method)
    assert f"(2,400 tokens) with --epochs {epochs} and --min-count 2." in notes
    assert "collapsed" not in notes
    neighbours = dict(read_vectors(tmp_path / "w.vec").nearest("배송이", 47))
    assert {word for word, cosine in neighbours.items() if cosine > 0.7} == set(TOPICS[0][1:])


def test_flags_win_and_a_collapse_is_warned_of(train_on_topics):
    notes = train_on_topics("--epochs", 10, "--min-count", 1)
    assert "with --epochs 10 and --min-count 1." in notes
    assert "collapsed" in notes
    assert "Train again with --epochs 204 or more" in notes


def test_fasttext_answers_for_an_unknown_word_until_it_is_replaced(ksent, train_on_topics, tmp_path):
    train_on_topics("--method", "fasttext")
    assert (tmp_path / "w.vec.ngrams").stat().st_size < 50_000
    result = ksent("vectors", "nearest", tmp_path / "w.vec", "배송까지", "--top", 12, "--json")
    assert {row["word"] for row in json.loads(result.out)} == set(TOPICS[0])
    assert "made from its n-grams" in result.err
    train_on_topics("--epochs", 1, "--overwrite")
    assert not (tmp_path / "w.vec.ngrams").exists()
