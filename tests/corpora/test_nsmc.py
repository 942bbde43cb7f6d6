import json
import shutil
import tarfile

import pytest

from hf_ksent import KsentError
from hf_ksent.corpora.nsmc import load_nsmc, load_raw_reviews
from hf_ksent.corpora.sources import load_examples

HEADER = "id\tdocument\tlabel\n"
RAW = {
    "1": "훈련에 쓰는 글",
    "2": "검증에  쓰는 글",
    "3": "시험 글의 고치기 전 모습",  # a test review, known by its id alone
    "4": '이건 "명작" 이다',
    "10": " 시험에\n쓰는   글",
    "11": "검증에 쓰는 글",
    "12": '이건  "명작" 이다',
    "13": "시험 글의 고치기 전 모습",
    "14": " ",
    "20": "어디에도 없는 글",
    "21": "훈련에 쓰는 글",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ratings_train.txt").write_text(f"{HEADER}1\t훈련에 쓰는 글\t1\n2\t검증에 쓰는 글\t0\n", "utf-8")
    twice_quoted = '"""이건 """"명작"""" 이다"""'
    (tmp_path / "ratings_test.txt").write_text(f"{HEADER}3\t시험에 쓰는 글\t0\n4\t{twice_quoted}\t1\n5\t\t1\n", "utf-8")
    (tmp_path / "raw").mkdir()
    reviews = [{"review_id": key, "review": text, "rating": "7"} for key, text in RAW.items()]
    (tmp_path / "raw" / "1.json").write_text(json.dumps(reviews))
    return tmp_path


def raw_ids(folder):
    train = load_nsmc(str(folder), "train")
    return [review.id for review in load_raw_reviews(str(folder), train.take([0]), train.take([1]))]


@pytest.mark.parametrize("name", ["", "ratings_test.txt"])
def test_every_test_row_is_kept_and_unquoted(folder, name):
    test = load_examples(str(folder / name), "test")
    assert (test.texts, test.targets.tolist()) == (["시험에 쓰는 글", '이건 "명작" 이다', ""], [0, 1, 1])
    assert test.notes[0].startswith("1 text(s) are blank")


def test_no_held_out_review_leaks_from_raw(folder):
    assert raw_ids(folder) == ["20", "21"]


def test_raw_as_an_archive(folder):
    with tarfile.open(folder / "raw.tar.gz", "w:gz") as archive:
        archive.add(folder / "raw", "nsmc-commit/raw")
    shutil.rmtree(folder / "raw")
    assert raw_ids(folder) == ["20", "21"]
    (folder / "raw.tar.gz").write_bytes((folder / "raw.tar.gz").read_bytes()[:200])
    with pytest.raises(KsentError, match="is damaged"):
        raw_ids(folder)


def test_raw_is_refused_without_the_test_file_to_guard(folder):
    (folder / "ratings_test.txt").unlink()
    with pytest.raises(KsentError, match=r"has no ratings_test\.txt"):
        raw_ids(folder)


def test_another_file_under_the_name_is_refused(folder):
    (folder / "ratings_train.txt").write_text("a,b\n1,2\n")
    with pytest.raises(KsentError, match="is not an NSMC file"):
        load_nsmc(str(folder), "train")
