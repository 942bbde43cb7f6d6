import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
from huggingface_hub import constants

from hf_ksent import KsentError
from hf_ksent.corpora import bab2min, nsmc
from hf_ksent.corpora.downloads import download
from hf_ksent.corpora.sources import load_examples

BODY = "id\tdocument\tlabel\n1\t좋다\t1\n".encode()
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(self.server.body) + (self.path == "/cut")))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("KSENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.requests, server.url = BODY, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "sha256", "message"),
    [("/missing", None, "404"), ("/cut", None, "closed early"), ("/a", "0" * 64, "corrupt")],
)
def test_a_bad_download_leaves_nothing(server, tmp_path, path, sha256, message):
    with pytest.raises(KsentError, match=message):
        download(server.url + path, tmp_path / "file", sha256)
    assert not list(tmp_path.iterdir())


def test_nsmc_is_fetched_once_and_again_when_the_cache_is_damaged(server, tmp_path, monkeypatch):
    monkeypatch.setattr(nsmc, "FILES_URL", server.url)
    monkeypatch.setitem(nsmc.SHA256, "train", SHA256)
    assert load_examples("nsmc", "train").texts == load_examples("nsmc", "train").texts == ["좋다"]
    assert server.requests == ["/ratings_train.txt"]
    (tmp_path / "cache" / "nsmc" / "ratings_train.txt").write_bytes(BODY[:-5])
    assert load_examples("nsmc", "train").texts == ["좋다"]
    assert len(server.requests) == 2


def test_a_corrupt_imdb_download_is_not_cached(server, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    with pytest.raises(KsentError, match="is corrupt"):
        load_examples("imdb", "test")
    server.body = pd.DataFrame({"text": ["dull", "superb"], "label": [0, 1]}).to_parquet()
    for _ in range(2):
        examples = load_examples("imdb", "test")
        assert [examples.labels[target] for target in examples.targets] == ["negative", "positive"]
    assert server.requests == ["/datasets/stanfordnlp/imdb/resolve/main/plain_text/test-00000-of-00001.parquet"] * 2


def test_bab2min_is_checked_by_its_blob_id_and_a_part_splits_as_the_whole_does(server, tmp_path, monkeypatch):
    lines = [f'{1 + row % 2 * 4}\t"{row}번째\t리뷰\n' for row in range(400)]
    server.body = "".join(lines).encode()
    monkeypatch.setattr(bab2min, "FILES_URL", server.url)
    with pytest.raises(KsentError, match=r"corrupt.*naver-shopping:FOLDER"):
        load_examples("naver-shopping", "train")
    blob_id = hashlib.sha1(f"blob {len(server.body)}\0".encode() + server.body).hexdigest()
    monkeypatch.setitem(bab2min.SETS, "naver-shopping", ("naver_shopping.txt", blob_id, "rating"))
    train, test = (set(load_examples("naver-shopping", split).texts) for split in ("train", "test"))
    assert (len(train | test), len(train & test), 5 < len(test) < 30) == (400, 0, True)
    (tmp_path / "naver_shopping.txt").write_text("".join(lines[::-3]), encoding="utf-8")
    assert set(load_examples(f"naver-shopping:{tmp_path}", "test").texts) < test
    assert set(load_examples(f"naver-shopping:{tmp_path}", "train").texts) < train
