import json
import shutil

import pytest
from huggingface_hub import ModelCard, constants

from hf_ksent.hub import publishing
from hf_ksent.hub.staging import copy_without_code


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_refused(result, words):
    assert result.code == 1 and result.out == ""
    assert words in result.err and len(result.err.splitlines()) == 1


@pytest.fixture
def folder(trained_folder, tmp_path):
    return shutil.copytree(trained_folder, tmp_path / "model")


def test_publishing_is_one_commit_of_what_staging_writes(hub, ksent, folder, tmp_path):
    for stray in ("training_args.bin", "reviews.csv", "notes.py", "textcnn.py"):
        (folder / stray).write_text("private")
    assert ksent("publish", folder, "org/model", "--license", "mit", "--stage", tmp_path / "staged").code == 0
    assert hub.requests == []

    result = ksent("publish", folder, "org/model", "--license", "mit", "--private")
    files = hub.files("org/model")
    assert result.out == f"Published {hub.url}/org/model\n"
    assert hub.commits["org/model"] == [{}, contents(tmp_path / "staged")] and hub.private == {"org/model"}
    data = {"README.md", "config.json", "graph.onnx", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
    assert {name for name in files if not name.endswith(".py")} == data
    assert {"textcnn.py", "ksent_tokenizer.py", "explanation_pipeline.py"} <= set(files) and "bilstm.py" not in files
    assert not any(body == b"private" or hub.token.encode() in body for body in files.values())
    assert not any(str(tmp_path.parent).encode() in body for body in files.values())
    weights = (folder / "model.safetensors").read_bytes()  # only the header changes: it gains the digests
    assert files["model.safetensors"].endswith(weights[8 + int.from_bytes(weights[:8], "little") :])
    assert ModelCard(files["README.md"].decode()).data.license == "mit"


def test_publishing_again_drops_the_old_models_records_and_keeps_other_files(hub, ksent, folder):
    old = {"evaluation.json": b"{}", "training_args.bin": b"pickle", "NOTES.md": b"mine"}
    hub.add("org/model", {"config.json": b'{"model_type": "ksent-textcnn"}', **old})
    assert ksent("publish", folder, "org/model").code == 0
    assert old.keys() & hub.files("org/model").keys() == {"NOTES.md"} and not hub.private


def test_a_copy_without_code_names_none(folder, tmp_path):
    copy_without_code(folder, tmp_path / "bare")
    files = contents(tmp_path / "bare")
    assert sorted(files) == ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    assert not any(b"auto_map" in body or b"custom_pipelines" in body for body in files.values())


@pytest.mark.parametrize(
    ("step", "fault", "words"),
    [
        ("GET /api/models", 429, "limiting your requests"),
        ("preupload", 402, "needs a paid plan"),
        ("/commit/", 409, "another upload to it is under way"),
        ("preupload", 403, "no permission"),
        ("preupload", 429, "limiting your requests"),
        ("validate-yaml", 400, "Check the licence"),
        ("PUT", 503, "error 503"),
        ("PUT", "drop", "broke off"),
        ("/commit/", "drop", "broke off"),
    ],
)
def test_a_failed_upload_is_one_line_and_changes_neither_side(hub, ksent, folder, caplog, step, fault, words):
    hub.add("org/model", {"config.json": b'{"model_type": "ksent-textcnn"}', "model.safetensors": b"old"})
    hub.faults[step], before = fault, contents(folder)
    result = ksent("publish", folder, "org/model")

    assert_refused(result, words)
    assert hub.token not in result.err + caplog.text
    assert len(hub.commits["org/model"]) == 2 and contents(folder) == before


@pytest.mark.parametrize(("status", "words"), [(403, "no permission"), (404, "no such user")])
def test_a_repository_that_cannot_be_created(hub, ksent, folder, status, words):
    hub.faults["repos/create"] = status
    assert_refused(ksent("publish", folder, "org/model"), words)


def test_a_missing_or_wrong_token_and_offline_mode(hub, ksent, folder, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    result = ksent("publish", folder, "org/model")
    assert_refused(result, "does not accept your token")
    assert "hf_wrong" not in result.err

    monkeypatch.delenv("HF_TOKEN")
    assert_refused(ksent("publish", folder, "org/model"), "hf auth login")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert_refused(ksent("publish", folder, "org/model"), "HF_HUB_OFFLINE")
    assert hub.commits == {}


@pytest.mark.parametrize("name", ["model", "org/a/b", "org/my model", "org/모델", "org/", 'org/a"b', "org/a\n"])
def test_a_bad_repository_name_is_refused_before_any_request(hub, ksent, folder, name):
    assert_refused(ksent("publish", folder, name), "is not a repository name")
    assert hub.requests == []


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"config.json": b'{"model_type": "bert"}'}, "holds a model of type 'bert', not a ksent-textcnn"),
        ({"config.json": b'{"model_type": "ksent-bilstm"}'}, "'ksent-bilstm'"),
        ({"config.json": b"["}, "'unnamed'"),
        ({"llama.gguf": b"weights"}, "holds the weights llama.gguf"),
    ],
)
def test_a_repository_of_another_kind_is_refused_by_name(hub, ksent, folder, files, words):
    hub.add("org/model", files)
    assert_refused(ksent("publish", folder, "org/model"), words)
    assert hub.files("org/model") == files


def test_loading_another_kind_or_a_missing_repository_is_refused_by_name(hub, ksent):
    hub.add("org/bert", {"config.json": b'{"model_type": "bert"}'})
    assert_refused(ksent("predict", "--model", "org/bert", "좋다"), "'bert'")
    assert_refused(ksent("publish", "org/nothing", "org/copy"), "org/nothing")


def test_private_never_uploads_to_a_public_repository(hub, ksent, folder):
    hub.add("org/model", {})
    assert_refused(ksent("publish", folder, "org/model", "--private"), "is public")
    assert hub.blobs == {}


def test_a_commit_made_during_the_upload_is_not_overwritten(hub, ksent, folder, monkeypatch):
    hub.add("org/model", {})
    monkeypatch.setattr(publishing, "_check_same_kind", lambda *_: hub.add("org/model", {"config.json": b"theirs"}))
    assert_refused(ksent("publish", folder, "org/model"), "someone changed it")
    assert hub.files("org/model") == {"config.json": b"theirs"}


def test_staging_never_replaces_files(ksent, folder):
    before = contents(folder)
    assert_refused(ksent("publish", folder, "org/model", "--stage", folder), "not an empty folder")
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("model.safetensors", "cut"),
        ("training.json", "{"),
        ("evaluation.json", json.dumps({"x": {"accuracy": "high"}})),
    ],
)
def test_a_damaged_model_is_not_staged(ksent, folder, tmp_path, name, body):
    (folder / name).write_text(body)
    assert_refused(ksent("publish", folder, "org/model", "--stage", tmp_path / "staged"), name)
    assert not (tmp_path / "staged").exists()


def test_a_download_that_needs_payment_is_no_network_failure(hub, ksent):
    hub.add("org/model", {"config.json": b'{"model_type": "ksent-textcnn"}'})
    hub.faults["/resolve/"] = 402
    assert "asks for payment (error 402)" in ksent("predict", "좋다", "--model", "org/model").err
