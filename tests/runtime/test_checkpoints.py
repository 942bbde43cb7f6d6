import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from support import BILM, save, tiny_model

import hf_ksent
from hf_ksent import KsentError
from hf_ksent.modeling.bilm import BiLMConfig, BiLMForPreTraining
from hf_ksent.runtime import locating as checkpoints
from hf_ksent.runtime.locating import GRAPH_FILE, MODEL_FILES
from hf_ksent.torch_runtime.checkpoints import load_checkpoint


@pytest.fixture
def folder(trained_folder, tmp_path):
    return shutil.copytree(trained_folder, tmp_path / "model")


def refusal(model, **options):
    with pytest.raises(KsentError) as error:
        hf_ksent.load(model, **options)
    assert "\n" not in str(error.value)
    return str(error.value)


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def edit_weights(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "edited", {"format": "pt"})
    (folder / "edited").replace(folder / "model.safetensors")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("ksent-textcn", "Did you mean 'ksent-textcnn'?"),
        ("", "Choose from: ksent-textcnn"),
        ("model/typo", "no model folder model/typo"),
        ("./gone/typo", "no model folder"),
        ("a/b/c", "no model folder"),
        (Path("org/name"), "no model folder"),
        ("model/config.json", "is a file"),
        (".", "has no config.json"),
        (None, "is a NoneType"),
    ],
)
def test_a_wrong_name_is_refused_without_the_network(folder, monkeypatch, model, message):
    monkeypatch.chdir(folder.parent)
    monkeypatch.setattr(checkpoints, "_download", lambda *_: pytest.fail("asked the Hub"))
    assert message in refusal(model)


@pytest.mark.parametrize("backend", ["torch", "onnx"])
@pytest.mark.parametrize("name", MODEL_FILES)
def test_a_cut_or_missing_file(folder, name, backend):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: len(content) // 2])
    assert f"damaged: {'its tokenizer' if 'tokenizer' in name else name}" in refusal(folder, backend=backend)
    (folder / name).unlink()
    assert f"has no {name}" in refusal(folder, backend=backend)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "upgrade hf_ksent"),
        ({"model_type": "ksent-future"}, "upgrade hf_ksent"),
        ({"model_type": "bert"}, "of type 'bert'"),
        ({"filters": 7}, "has another shape"),
        ({"filters": "many"}, "config.json cannot be used"),
    ],
)
def test_a_config_that_does_not_fit(folder, changes, message):
    edit_config(folder, **changes)
    assert message in refusal(folder)


def test_a_missing_weight_is_not_made_up(folder):
    edit_weights(folder, lambda weights: {key: value for key, value in weights.items() if key != "classifier.bias"})
    assert "classifier.bias is missing" in refusal(folder)


def test_a_weight_that_is_not_a_number(folder):
    edit_weights(folder, lambda weights: {**weights, "classifier.bias": torch.full((2,), torch.nan)})
    assert "classifier.bias is not finite" in refusal(folder)


def test_a_larger_models_tokenizer(folder):
    _, tokenizer = load_checkpoint(folder)
    tokenizer.add_tokens(["꿀잼"])
    tokenizer.save_pretrained(folder)
    assert "it has 91 tokens, and the network 90" in refusal(folder)


def test_fp16_weights_run_in_fp32(folder):
    edit_weights(folder, lambda weights: {key: value.half() for key, value in weights.items()})
    edit_config(folder, dtype="float16")
    network, _ = load_checkpoint(folder)
    assert (network.dtype, network.training) == (torch.float32, False)


def test_a_folders_code_is_not_run(folder):
    (folder / "custom.py").write_text("raise SystemExit('ran')")
    edit_config(folder, auto_map={"AutoConfig": "custom.A", "AutoModelForSequenceClassification": "custom.B"})
    assert hf_ksent.load(folder).predict("정말 재밌어요")[0]["label"] == "positive"


def test_a_language_model_is_no_classifier(tmp_path):
    _, tokenizer = tiny_model("textcnn")
    save(tmp_path, BiLMForPreTraining(BiLMConfig(vocab_size=len(tokenizer), **BILM)), tokenizer)
    assert "is a language model" in refusal(tmp_path)
    assert isinstance(load_checkpoint(tmp_path, classifier_only=False)[0], BiLMForPreTraining)


class Hub(BaseHTTPRequestHandler):
    """Serves `server.repositories`, {name: files or a status}, and notes each file that is fetched."""

    def do_GET(self):
        parts = self.path.split("?")[0].removeprefix("/api/models").strip("/").split("/")
        repository, (verb, revision, *path) = "/".join(parts[:2]), [*parts[2:], "", ""]
        files = self.server.repositories.get(repository)
        if not isinstance(files, dict):
            return self.reply(files or 404, error=None if files else "RepoNotFound")
        if revision not in ("main", "a" * 40):
            return self.reply(404, error="RevisionNotFound")
        if verb == "tree":
            tree = [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in files.items()]
            return self.reply(200, json.dumps(tree).encode())
        if path[0] not in files:
            return self.reply(404, error="EntryNotFound")
        self.server.fetched.add((repository, path[0]))
        return self.reply(200, files[path[0]])

    do_HEAD = do_GET

    def reply(self, status, body=b"", error=None):
        self.send_response(status)
        headers = {"Content-Length": len(body), "ETag": hashlib.sha1(body).hexdigest(), "X-Repo-Commit": "a" * 40}
        for name, value in (headers | ({"X-Error-Code": error} if error else {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


CLIENT = """
import json, sys, time
time.sleep = lambda seconds: None  # between the client's retries
from hf_ksent.runtime.backend import Origin, SavedModel
from hf_ksent.runtime.locating import KsentError, model_folder
def attempt(name):
    try:
        origin = Origin.of(name, SavedModel(model_folder(*name.split("@")), name))  # as a pickle names it
        return sorted(path.name for path in origin.open().folder.iterdir())
    except KsentError as error:
        return str(error)
print(json.dumps({name: attempt(name) for name in sys.argv[1:]}))
"""


def test_the_hub(trained_folder, tmp_path):
    files = {name: (trained_folder / name).read_bytes() for name in MODEL_FILES}
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fetched = set()
    server.repositories = {
        "org/good": {
            **files,
            "textcnn.py": b"code",
            "pytorch_model.bin": b"pickle",
            "training.json": b"{}",
            GRAPH_FILE: b"graph",
        },
        "org/bert": {**files, "config.json": b'{"model_type": "bert"}'},
        "org/partial": {"config.json": files["config.json"]},
        "org/empty": {},
        **{"org/closed": 403, "org/busy": 429, "org/broken": 500},
    }
    threading.Thread(target=server.serve_forever, daemon=True).start()
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("HF_")},
        **{f"HF_HUB_DISABLE_{part}": "1" for part in ("XET", "TELEMETRY", "PROGRESS_BARS")},
        "HF_HOME": str(tmp_path / "home"),
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
    }

    def attempts(*names, **extra):
        command = [sys.executable, "-c", CLIENT, *names]
        done = subprocess.run(command, env=environment | extra, cwd=tmp_path, capture_output=True, text=True)
        assert done.stderr == ""
        return json.loads(done.stdout)

    failures = {
        "org/bert": "of type 'bert'",
        "org/partial": "has no model.safetensors",
        "org/empty": "has no config.json",
        "org/gone": "no such folder or repository",
        "org/good@v9": "no revision 'v9'",
        "org/closed": "no permission",
        "org/busy": "limiting your requests",
        "org/broken": "error 500",
    }
    try:
        online = attempts("org/good", *failures)
        offline = attempts("org/good", "org/gone", HF_HUB_OFFLINE="1")
    finally:
        server.shutdown()
        server.server_close()
    assert online["org/good"] == offline["org/good"] == sorted([*MODEL_FILES, GRAPH_FILE, "training.json"])
    assert {name: online[name] for name, message in failures.items() if message not in online[name]} == {}
    assert ("org/bert", "model.safetensors") not in server.fetched
    assert "the cache has no copy" in offline["org/gone"]
