import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection

import numpy as np
import pytest
import uvicorn
from huggingface_hub import InferenceClient, constants
from support import TEXTS, tiny_model

import hf_ksent
from hf_ksent.analysis.opinions import Analyzer
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.serving import service as service_module
from hf_ksent.serving.app import create_app
from hf_ksent.serving.batching import Batcher
from hf_ksent.serving.limits import Limits
from hf_ksent.serving.service import Service

GOOD, BAD = "영화가 정말 재밌어요", "배송이 너무 별로예요"
LONG = f"{GOOD} " * 1000


@pytest.fixture(scope="module")
def classifier(trained_folder):
    return hf_ksent.load(trained_folder, "onnx")


@pytest.fixture(scope="module")
def analyzer(classifier):
    aspects = tiny_model("textcnn", id2label={0: "delivery", 1: "price"}, problem_type="multi_label_classification")
    return Analyzer(classifier, aspect_model=Classifier.from_model(*aspects))


@contextmanager
def running(classifier, analyzer=None, api_key=None, **limits):
    """A real server on the loopback address. Yields its port."""
    app = create_app(Service("tiny", classifier, lambda: analyzer, Limits(**limits)), api_key)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        thread = threading.Thread(target=server.run, args=[[listening]])
        thread.start()
        try:
            yield listening.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def port(classifier, analyzer):
    with running(classifier, analyzer) as port:
        yield port


def answer(connection):
    response = connection.getresponse()
    content = response.read()
    connection.close()
    return response.status, json.loads(content) if "json" in response.headers["content-type"] else content.decode()


def ask(port, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    data = json.dumps(body).encode() if isinstance(body, dict | list) else body
    connection.request("GET" if body is None else "POST", path, data, headers)
    return answer(connection)


def begin(port, length, start=b""):
    """A request whose body has not all been sent."""
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    connection.putrequest("POST", "/predict")
    connection.putheader("Content-Length", length)
    connection.endheaders(start)
    return connection


def test_hugging_faces_own_client(port, classifier, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)  # which would refuse our own address too
    client = InferenceClient(f"http://127.0.0.1:{port}", token="unused")
    best, other = client.text_classification(GOOD)
    assert (best.label, other.label) == ("positive", "negative")
    assert [other.score, best.score] == pytest.approx(classifier.scores(GOOD)[0], abs=1e-6)
    (raw,) = client.text_classification(BAD, top_k=1, function_to_apply="none")
    assert (raw.label, raw.score) == ("negative", pytest.approx(classifier.logits(BAD)[0, 0], abs=1e-5))
    assert client.text_classification(LONG)[0]["truncated"] and client.text_classification("")[0]["blank"]


def test_predict_has_teis_shapes(port, classifier):
    def predict(inputs, **options):
        status, body = ask(port, "/predict", {"inputs": inputs, **options})
        assert status == 200
        return body

    single = predict(GOOD)
    assert [set(each) for each in single] == [{"label", "score"}] * 2 and single[0]["label"] == "positive"
    assert predict([GOOD]) == single and predict([[GOOD]]) == [single]
    assert predict(GOOD.split(" ", 1)) == single  # a pair
    batch = predict([[BAD], [GOOD], ["最悪でした"]], raw_scores=True)
    assert [each["score"] for each in batch[0]] == pytest.approx(classifier.logits(BAD)[0], abs=1e-5)
    assert batch[1][0]["label"] == "positive" and batch[2][0]["unreadable"]
    assert predict(LONG, truncate=True)[0]["truncated"]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/predict", b'{"inputs": ', 400, "not valid JSON"),
        ("/predict", b"", 400, "not valid JSON"),
        ("/predict", '{"inputs": "좋다"}'.encode("cp949"), 400, "UTF-8"),
        ("/predict", b'{"inputs": "a\\ud83d"}', 400, "surrogate"),
        ("/analyze", b'{"inputs": ["\\udc00a"]}', 400, "surrogate"),
        ("/predict", b'{"inputs": ' + b"[" * 100_000, 400, "recursion limit"),
        ("/predict", ["좋다"], 422, "JSON object"),
        ("/predict", {"text": "좋다"}, 422, "`inputs` must be a string"),
        ("/predict", {"inputs": 5}, 422, "`inputs` must be a string"),
        ("/predict", {"inputs": [["좋다"], [None]]}, 422, "`inputs` must be a string"),
        ("/predict", {"inputs": ["하나", "둘", "셋"]}, 422, '[["one"], ["two"]]'),
        ("/predict", {"inputs": "좋다", "raw_scores": "yes"}, 422, "`raw_scores`"),
        ("/predict", {"inputs": ""}, 400, "cannot be empty"),
        *((path, {"inputs": []}, 400, "cannot be empty") for path in ("/predict", "/", "/analyze", "/explain")),
        ("/predict", {"inputs": [["좋다"]] * 1025}, 413, "batch size 1025 > maximum allowed batch size 1024"),
        ("/predict", {"inputs": LONG}, 413, "less than 1024 tokens"),
        ("/predict", {"inputs": LONG, "truncate": True, "truncation_direction": "left"}, 422, "must be right"),
        ("/", {"inputs": "좋다", "parameters": {"top_k": 0}}, 422, "`parameters.top_k`"),
        ("/explain", {"inputs": "좋다", "method": "magic"}, 422, "lrp"),
        ("/explain", {"inputs": ["좋다"] * 33}, 413, "batch size 33"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_told_its_cause(port, path, body, status, cause):
    got, error = ask(port, path, body)
    assert (got, set(error)) == (status, {"error", "error_type"}) and cause in error["error"]


def test_opinions_and_explanations_are_pythons(port, classifier, analyzer, monkeypatch):
    assert ask(port, "/analyze", {"inputs": [GOOD, BAD, ""]}) == (200, analyzer.analyze([GOOD, BAD, ""]))
    expected = json.loads(json.dumps(classifier.explain(BAD, "occlusion")))
    assert ask(port, "/explain", {"inputs": BAD, "method": "occlusion"}) == (200, expected)
    monkeypatch.setattr(service_module, "has_full_package", lambda: False)
    assert "need torch" in ask(port, "/explain", {"inputs": BAD})[1]["error"]


def test_the_routes_that_describe_the_server(port):
    assert ask(port, "/health")[0] == ask(port, "/docs")[0] == ask(port, "/", {"inputs": GOOD})[0] == 200
    info = ask(port, "/info")[1]
    assert info["model_type"]["classifier"]["id2label"] == {"0": "negative", "1": "positive"}
    assert (info["max_client_batch_size"], info["max_input_length"]) == (1024, 1024)
    assert 'ksent_requests_total{route="/",status="200"}' in ask(port, "/metrics")[1]
    document = ask(port, "/openapi.json")[1]
    schema = document["paths"]["/predict"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert "raw_scores" in document["components"]["schemas"][schema["$ref"].split("/")[-1]]["properties"]


def test_requests_at_once_each_get_their_own_answer(port, classifier):
    batches = [TEXTS[row : row + 1 + row % 3] for row in range(60)]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda texts: ask(port, "/", {"inputs": texts})[1], batches)
        scores = [ranked[0]["score"] for answer in answers for ranked in answer]
    assert scores == pytest.approx(
        np.concatenate([classifier.scores(texts).max(axis=1) for texts in batches]), abs=1e-5
    )


def test_a_lone_request_runs_alone_and_those_that_wait_run_together():
    async def scenario():
        batcher = Batcher(lambda texts: [text.upper() for text in texts], sizes.append)
        assert await batcher.submit(["a"]) == ["A"]
        gone, *kept = (asyncio.create_task(batcher.submit(texts)) for texts in (["b"], ["c", "d"], ["e"]))
        await asyncio.sleep(0)
        gone.cancel()
        assert await asyncio.gather(*kept) == [["C", "D"], ["E"]]

    sizes = []
    asyncio.run(scenario())
    assert sizes == [1, 4]


def test_the_api_key(classifier):
    with running(classifier, api_key="secret") as port:
        keys = ["", "Bearer wrong", "Bearer é", "secret", "Bearer secret"]
        assert [ask(port, "/predict", {"inputs": GOOD}, Authorization=key)[0] for key in keys] == [401] * 4 + [200]
        assert [ask(port, path)[0] for path in ("/info", "/health", "/metrics")] == [401, 200, 200]


def test_a_large_body_is_refused_before_it_is_sent(port):
    assert answer(begin(port, 10**9))[0] == 413
    assert ask(port, "/predict", iter([b" " * 100_000] * 21))[0] == 413  # in chunks, with no length
    assert ask(port, "/predict", b" " * 3_000_000)[0] == 413


def test_slow_and_vanished_clients_hold_up_nobody(classifier):
    with running(classifier, max_concurrent_requests=1, max_held_bytes=100_000, body_timeout_seconds=2) as port:
        slow, vanished = begin(port, 90_000, b" " * 80_000), begin(port, 100, b"{")
        vanished.close()
        assert ask(port, "/predict", {"inputs": GOOD})[0] == 200
        assert answer(begin(port, 90_000))[0] == 429
        assert answer(slow)[0] == 408
        assert ask(port, "/predict", json.dumps({"inputs": GOOD}).encode() + b" " * 90_000)[0] == 200


def test_a_full_queue_and_a_failing_model(classifier, monkeypatch, caplog):
    started, go_on = threading.Event(), threading.Event()

    def stall(texts):
        started.set()
        go_on.wait(30)
        raise RuntimeError(texts[0])

    monkeypatch.setattr(classifier, "results", stall)
    monkeypatch.setattr("logging.Logger.callHandlers", lambda _, record: caplog.handler.emit(record))
    with running(classifier, max_concurrent_requests=1) as port, ThreadPoolExecutor(1) as pool:
        first = pool.submit(ask, port, "/predict", {"inputs": GOOD})
        started.wait(30)
        status, error = answer(begin(port, 100))
        assert (status, error["error_type"], ask(port, "/health")[0]) == (429, "Overloaded", 200)
        go_on.set()
        assert first.result() == (424, {"error": "Inference failed: RuntimeError", "error_type": "Backend"})
        assert ask(port, "/predict", {"inputs": GOOD})[0] == 424  # its place was given back
    assert "RuntimeError" in caplog.text and GOOD not in caplog.text
