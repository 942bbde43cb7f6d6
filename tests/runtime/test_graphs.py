import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from support import TEXTS, save, tiny_model

import hf_ksent
from hf_ksent import KsentError
from hf_ksent.export import exporting, graph_files
from hf_ksent.export.graph_files import complete_folder
from hf_ksent.runtime import graphs, onnx_backend
from hf_ksent.runtime.locating import GRAPH_FILE
from hf_ksent.runtime.saved import SavedModel
from hf_ksent.tokenization.vocabularies import train_tokenizer

BACKENDS = ["torch", "onnx", "auto"]


@pytest.fixture(scope="module")
def completed(trained_folder, tmp_path_factory):
    folder = shutil.copytree(trained_folder, tmp_path_factory.mktemp("completed") / "model")
    complete_folder(folder, TEXTS)
    return folder


@pytest.fixture
def folder(completed, tmp_path, monkeypatch):
    monkeypatch.setenv("KSENT_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(completed, tmp_path / "model")


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def runs_on_onnx(classifier):
    return isinstance(classifier._backend, onnx_backend.OnnxBackend)


def test_the_graph_beside_the_weights_needs_no_export_and_no_cache(folder, trained_folder, monkeypatch):
    monkeypatch.setattr(graph_files, "graph_file", lambda *_: pytest.fail("exported"))
    classifier = hf_ksent.load(folder, "auto")
    assert runs_on_onnx(classifier) and not (folder.parent / "cache").exists()
    assert classifier.scores(TEXTS) == pytest.approx(hf_ksent.load(trained_folder).scores(TEXTS), abs=0.02)
    before, after = (load_file(path / "model.safetensors") for path in (trained_folder, folder))
    assert all(torch.equal(before[name], after[name]) for name in before)


def test_int8_is_judged_on_the_validation_texts(folder, monkeypatch):
    judged = []
    monkeypatch.setattr(exporting, "is_harmless", lambda exact, *_: judged.append(exact))  # None refuses int8
    complete_folder(folder, TEXTS)
    assert np.sort(judged[0], axis=0) == pytest.approx(np.sort(hf_ksent.load(folder).logits(TEXTS), axis=0), abs=1e-4)
    complete_folder(folder)  # as publishing does
    assert (len(judged), hf_ksent.load(folder, "onnx")._backend.precision) == (1, "fp32")


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_weights_stored_in_half_precision(tmp_path, dtype):
    model, tokenizer = tiny_model("textcnn")
    complete_folder(save(tmp_path, model.to(dtype), tokenizer))
    classifier = hf_ksent.load(tmp_path, "auto")
    assert runs_on_onnx(classifier)
    assert classifier.logits(TEXTS[0]) == pytest.approx(hf_ksent.load(tmp_path).logits(TEXTS[0]), abs=0.03)


@pytest.mark.parametrize("backend", BACKENDS)
def test_zeroed_weights_are_noticed(folder, backend):
    path = folder / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-2000] + bytes(2000))
    with pytest.raises(KsentError, match=r"model\.safetensors .* not those that were saved"):
        hf_ksent.load(folder, backend)


@pytest.mark.parametrize("backend", BACKENDS)
def test_another_models_tokenizer_is_noticed(folder, backend):
    train_tokenizer(TEXTS[:20], vocab_size=90).backend_tokenizer.save(str(folder / "tokenizer.json"))
    with pytest.raises(KsentError, match=r"tokenizer\.json .* not the one"):
        hf_ksent.load(folder, backend)


@pytest.mark.parametrize("backend", BACKENDS)
def test_labels_counted_from_one(folder, backend):
    edit_config(folder, id2label={"1": "negative", "2": "positive"})
    with pytest.raises(KsentError, match="id2label must count from 0"):
        hf_ksent.load(folder, backend)


def test_renamed_labels_and_a_tokenizer_saved_again_keep_the_graph(folder):
    hf_ksent.load(folder).tokenizer.save_pretrained(folder)
    edit_config(folder, id2label={"0": "부정", "1": "긍정"})
    classifier = hf_ksent.load(folder, "auto")
    assert runs_on_onnx(classifier) and classifier.predict("정말 재밌어요")[0]["label"] == "긍정"


def test_a_model_that_transformers_saved_over_the_folder_loads_without_the_old_graph(folder):
    classifier = hf_ksent.load(folder)
    classifier.model.classifier.bias.data += 1
    classifier.model.save_pretrained(folder)
    assert not runs_on_onnx(hf_ksent.load(folder, "auto"))
    for backend in ("onnx", "auto"):  # the first exports it
        loaded = hf_ksent.load(folder, backend)
        assert runs_on_onnx(loaded) and loaded.logits(TEXTS) == pytest.approx(classifier.logits(TEXTS), abs=0.3)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[:999], lambda data: data[:900] + b"zzzz" + data[904:]]
)
def test_a_damaged_graph_is_rebuilt_or_else_named(folder, monkeypatch, damage):
    path = folder / GRAPH_FILE
    path.write_bytes(damage(path.read_bytes()))
    with monkeypatch.context() as light, pytest.raises(KsentError, match=f"{GRAPH_FILE} is damaged.*pip install"):
        light.setattr(onnx_backend, "has_full_package", lambda: False)
        hf_ksent.load(folder, "auto")
    classifier = hf_ksent.load(folder, "auto")
    assert runs_on_onnx(classifier) and classifier.predict("정말 재밌어요")[0]["label"] == "positive"


@pytest.mark.parametrize(("limit", "value"), [("MAX_CACHED_GRAPHS", 3), ("MAX_CACHED_BYTES", 350)])
def test_the_cache_is_bounded(folder, monkeypatch, limit, value):
    monkeypatch.setattr(graphs, limit, value)
    saved = SavedModel(folder, "model")
    for saved.fingerprint in "abcde":
        graphs.write_cached(saved, bytes(100))
    kept = [path.name[0] for path in (folder.parent / "cache" / "onnx").iterdir()]
    assert len(kept) == 3 and "e" in kept
