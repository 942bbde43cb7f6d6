import gzip
import struct
import sys
import unicodedata

import numpy as np
import pytest
from gensim.models.fasttext import FastText, save_facebook_model
from support import TEXTS

from hf_ksent.core.errors import KsentError
from hf_ksent.vectors.files import WordVectors, read_vectors, write_vectors
from hf_ksent.vectors.ngrams import NGRAMS, ngrams_path, write_ngrams
from hf_ksent.vectors.queries import analogy, nearest, similarity

SENTENCES = [text.split() for text in TEXTS]
KNOWN, OTHER = SENTENCES[0][:2]
UNKNOWN = f"{KNOWN}요요"


@pytest.fixture(scope="module")
def model():
    return FastText(SENTENCES, vector_size=8, min_count=1, workers=1, seed=0, min_n=2, max_n=4, bucket=500)


@pytest.fixture
def model_file(model, tmp_path):
    save_facebook_model(model, str(tmp_path / "model.bin"))
    return tmp_path / "model.bin"


@pytest.fixture(scope="module")
def trained():
    trained = FastText(SENTENCES, vector_size=8, min_count=1, workers=1, seed=0, **NGRAMS).wv
    unreached = np.setdiff1d(np.arange(trained.bucket), np.concatenate(trained.buckets_word))
    trained.vectors_ngrams[unreached] = 0  # as they are read back
    return trained


@pytest.fixture
def vector_file(trained, tmp_path):
    write_vectors(tmp_path / "w.vec", WordVectors(trained.index_to_key, trained.vectors))
    write_ngrams(ngrams_path(tmp_path / "w.vec"), trained)
    return tmp_path / "w.vec"


def close_to(answers):
    return [(word, pytest.approx(cosine, abs=1e-5)) for word, cosine in answers]


@pytest.mark.parametrize("word", [KNOWN, UNKNOWN])
def test_files_answer_as_the_model_that_they_came_from(word, model, model_file, trained, vector_file):
    typed = unicodedata.normalize("NFD", word)
    for path, keyed in [(model_file, model.wv), (vector_file, trained)]:
        assert nearest(path, typed, 3) == close_to(keyed.most_similar(word, topn=3))
        assert similarity(path, typed, OTHER) == pytest.approx(keyed.similarity(word, OTHER), abs=1e-5)
        assert analogy(path, OTHER, typed, KNOWN, 3) == close_to(keyed.most_similar([word, KNOWN], [OTHER], topn=3))


@pytest.mark.parametrize("word", ["뷁뷁", "", f"{KNOWN}\udcff"])
def test_a_word_without_a_known_ngram_is_refused(vector_file, word):
    with pytest.raises(KsentError, match="or for any part of it"):
        nearest(vector_file, word)


def test_known_words_need_neither_gensim_nor_the_ngrams(trained, vector_file, monkeypatch):
    ngrams_path(vector_file).write_bytes(b"")
    for module in ("gensim", "gensim.models", "gensim.models.fasttext"):
        monkeypatch.setitem(sys.modules, module, None)
    assert nearest(vector_file, KNOWN, 3) == close_to(trained.most_similar(KNOWN, topn=3))
    with pytest.raises(KsentError, match="pip install"):
        similarity(vector_file, KNOWN, OTHER)


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"\xff" * 8 + data[8:], lambda data: b""])
def test_damaged_ngrams_are_named(vector_file, damage):
    path = ngrams_path(vector_file)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(KsentError, match=r"w\.vec\.ngrams is cut short or damaged"):
        nearest(vector_file, UNKNOWN)


def test_the_ngrams_of_another_run_are_refused(trained, vector_file):
    write_vectors(vector_file, WordVectors(trained.index_to_key, -trained.vectors))
    with pytest.raises(KsentError, match="n-grams of other vectors"):
        nearest(vector_file, UNKNOWN)


def test_a_recipe_can_read_a_whole_model(model, model_file):
    words, matrix = read_vectors(model_file, keep={KNOWN, UNKNOWN})
    assert words == [KNOWN]
    assert matrix[0] == pytest.approx(model.wv[KNOWN])


@pytest.mark.parametrize("length", [4, 60, 95, 200, 5000])
def test_a_cut_model_is_named(model_file, length):
    model_file.write_bytes(model_file.read_bytes()[:length])
    with pytest.raises(KsentError, match="cut short or damaged"):
        nearest(model_file, KNOWN)


@pytest.mark.parametrize(
    ("offset", "values", "message"),
    [
        pytest.param(8, [2**31 - 1], "damaged", id="width"),
        pytest.param(40, [2**31 - 1], "damaged", id="buckets"),
        pytest.param(44, [-1], "damaged", id="min_n"),
        pytest.param(64, [2**31 - 1] * 2, "damaged", id="words"),
        pytest.param(72, [2], "supervised", id="labels"),
        pytest.param(8000, [-1, -1], "damaged", id="not a number"),
    ],
)
def test_a_model_with_wrong_values_is_named(model_file, offset, values, message):
    data = bytearray(model_file.read_bytes())
    struct.pack_into(f"<{len(values)}i", data, offset, *values)
    model_file.write_bytes(data)
    with pytest.raises(KsentError, match=message):
        nearest(model_file, KNOWN)


def test_a_gzipped_model_must_be_unpacked(model_file):
    packed = model_file.with_name("model.bin.gz")
    packed.write_bytes(gzip.compress(model_file.read_bytes()))
    with pytest.raises(KsentError, match="Unpack it"):
        nearest(packed, KNOWN)
