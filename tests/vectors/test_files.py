import gzip
import unicodedata

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hf_ksent.core.errors import KsentError
from hf_ksent.vectors import files as vector_files
from hf_ksent.vectors.files import WordVectors, read_vectors, write_vectors

GLOVE = "영화 1 0\n똠양꿍 -1 0.5\n드라마 0.75 2.5e-1\n"
VECTORS = WordVectors(["영화", "똠양꿍", "드라마"], np.array([[1, 0], [-1, 0.5], [0.75, 0.25]], dtype=np.float32))


def read(folder, content, name="words.txt", keep=None):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_vectors(folder / name, keep)


def same(first, second):
    return first.words == second.words and np.array_equal(first.matrix, second.matrix)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [GLOVE, "3 2\n" + GLOVE.replace("\n", " \r\n") + "\n", GLOVE.replace(" ", "\t")],
    ids=["glove", "vec", "tabs"],
)
def test_text_formats(tmp_path, text, encoding):
    assert same(read(tmp_path, text.encode(encoding)), VECTORS)


def test_a_bad_byte_is_named_by_its_line(tmp_path):
    with pytest.raises(KsentError, match=r"Line 4 .* not text"):
        read(tmp_path, gzip.compress(GLOVE.encode() + b"\xff 1 2\n"), "w.gz")


def test_nfd_gzip_and_text_under_a_binary_name(tmp_path):
    assert same(read(tmp_path, gzip.compress(unicodedata.normalize("NFD", GLOVE).encode()), "w.gz"), VECTORS)
    assert same(read(tmp_path, "3 2\n" + GLOVE, "w.bin"), VECTORS)


def test_a_typed_jamo_finds_the_one_that_a_tokenizer_makes(tmp_path):
    assert read(tmp_path, "\u1107 1 2\n\u1161 3 4\n").nearest("ㅂ")[0][0] == "\u1161"


def test_odd_words(tmp_path):
    assert read(tmp_path, "a 1 2\n. . . 3 4\n\xa0 5 6\n10 7 8\n").words == ["a", ". . .", "\xa0", "10"]


def test_only_the_wanted_words_are_kept(tmp_path):
    kept = read(tmp_path, GLOVE, keep={"드라마", "없는말"})
    assert (kept.words, kept.matrix.tolist()) == (["드라마"], [[0.75, 0.25]])
    assert read(tmp_path, GLOVE, keep=set()).matrix.shape == (0, 2)


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_ours_and_we_read_its(tmp_path, binary):
    path = tmp_path / ("ours.bin" if binary else "ours.vec")
    write_vectors(path, VECTORS)
    KeyedVectors.load_word2vec_format(path, binary=binary).save_word2vec_format(tmp_path / "theirs", binary=binary)
    assert same(read_vectors(tmp_path / "theirs"), VECTORS)


@given(
    arrays(np.float32, (3, 4), elements=st.floats(width=32, allow_nan=False, allow_infinity=False)),
    st.sampled_from(["w.vec", "w.bin", "w.bin.gz"]),
)
def test_a_round_trip_is_exact(tmp_path_factory, matrix, name):
    path, vectors = tmp_path_factory.mktemp("vectors") / name, WordVectors(VECTORS.words, matrix)
    write_vectors(path, vectors)
    assert same(read_vectors(path), vectors)


@pytest.mark.parametrize("keep", [None, {"영화"}])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GLOVE + "배 1\n", "Line 4 .* 1 values after its word, not 2"),
        (GLOVE + "배 1 2 3\n", "Line 4 .* 3 values"),
        (GLOVE + "배 1 abc\n", "Line 4 .*abc"),
        (GLOVE + "배 1 nan\n", "Line 4 .* finite"),
        ("5 2\n" + GLOVE, "line 4 with 3 vectors, but its header says 5"),
        ("영화,1,0\n", "Line 1 "),
        ("", "no vectors"),
        (b"2 1\na \0\0\0\0b \0\0", "Vector 2 of 2"),
        (b"\xba\x16\x4f\x2f\x0c", "fastText model .* is cut short"),
    ],
)
def test_damage_is_named(tmp_path, content, message, keep):
    with pytest.raises(KsentError, match=message):
        read(tmp_path, content, keep=keep)


def test_a_cut_gzip_file_and_an_endless_line(tmp_path, monkeypatch):
    with pytest.raises(KsentError, match="damaged gzip"):
        read(tmp_path, gzip.compress(GLOVE.encode())[:-9], "w.gz")
    monkeypatch.setattr(vector_files, "MAX_LINE", 50)
    with pytest.raises(KsentError, match=r"Line 1 .* over 50 characters"):
        read(tmp_path, "a" + " 1" * 50)


def test_nearest_is_by_cosine():
    assert VECTORS.nearest("영화") == [("드라마", pytest.approx(0.9**0.5)), ("똠양꿍", pytest.approx(-(0.8**0.5)))]
    with pytest.raises(KsentError, match="Did you mean '드라마'"):
        VECTORS.nearest("드라마가")
