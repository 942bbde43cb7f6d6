import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import TEXTS, VARIANTS, save, tiny_model

import hf_ksent
from hf_ksent.export import exporting, graph_files, tabulated
from hf_ksent.runtime import tokens
from hf_ksent.runtime.classifier import Classifier
from hf_ksent.runtime.saved import SavedModel
from hf_ksent.runtime.sessions import Session
from hf_ksent.runtime.tabulating import TabulatedTextCNN
from hf_ksent.tokenization import ksent_tokenizer as tokenizing
from hf_ksent.tokenization.vocabularies import train_tokenizer

MIXED = [*TEXTS[:4], "", "가", "👍 [PAD]", " ".join(TEXTS[:12])]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KSENT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "onnx"


@pytest.fixture
def exports(monkeypatch):
    """Grows by one with each export."""
    calls, graph_file = [], graph_files.graph_file
    monkeypatch.setattr(graph_files, "graph_file", lambda *args: calls.append(1) or graph_file(*args))
    return calls


def check_against_torch(folder, model, tokenizer):
    classifier = hf_ksent.load(save(folder, model, tokenizer), "onnx")
    logits, precision = classifier.logits(MIXED), classifier._backend.precision
    expected = Classifier.from_model(model, tokenizer).logits(MIXED)
    assert logits == pytest.approx(expected, abs=0.03 if precision == "int8" else 1e-5)
    assert logits == pytest.approx(np.concatenate([classifier.logits(text) for text in MIXED]), abs=1e-5)
    return precision


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_gives_torchs_logits_whatever_its_batch_mates(variant, tmp_path):
    precision = check_against_torch(tmp_path, *tiny_model(variant))
    assert precision == ("int8" if variant.startswith(("charcnn", "textcnn")) else "fp32")


@pytest.mark.parametrize("widths", [[1], [2], [4, 1, 2]])
def test_tables_for_any_widths(widths, tmp_path):
    model, tokenizer = tiny_model("textcnn", kernel_sizes=widths, mean_pooling=True)
    assert check_against_torch(tmp_path, model, tokenizer) == "int8"


@pytest.mark.parametrize("widths", [[1], [4, 3, 2]])
def test_tables_in_fp32_round_nothing(widths, tmp_path, cache, monkeypatch):
    monkeypatch.setattr(exporting, "is_harmless", lambda *_: False)
    model, tokenizer = tiny_model("textcnn", kernel_sizes=widths, mean_pooling=True)
    assert check_against_torch(tmp_path / "model", model, tokenizer) == "fp32"


@pytest.mark.parametrize("width", [1, 2, 3, 5])
def test_no_window_overflows_int8(width):
    model, _ = tiny_model("textcnn", kernel_sizes=[width])
    (tables,) = TabulatedTextCNN(
        {name: tensor.numpy() for name, tensor in model.state_dict().items()}, int8=True
    ).tables
    tables = tables.astype(int)
    reach = np.maximum(tables.max(axis=1).sum(axis=0), -tables.min(axis=1).sum(axis=0))
    assert 127 - width <= reach.min() <= reach.max() <= 127


@pytest.mark.parametrize("int8", [False, True])
def test_the_graph_pools_every_token_whatever_the_length(int8):
    model, _ = tiny_model("textcnn")
    lookups = TabulatedTextCNN({name: tensor.numpy() for name, tensor in model.state_dict().items()}, int8)
    session = Session(tabulated.tabulated_graph(model, int8).SerializeToString())
    generator = np.random.default_rng(0)
    for length in range(1, 2 * tabulated.POOLED_AT_ONCE + 3):
        ids = generator.integers(model.config.vocab_size, size=length).tolist()
        assert session.run([tokens.Batch.of_one(ids)])[0][0] == pytest.approx(lookups.logits(ids), abs=1e-5)


def test_a_textcnn_too_large_for_tables(tmp_path, monkeypatch, cache):
    monkeypatch.setattr(tabulated, "MAX_TABLE_BYTES", 1000)
    assert check_against_torch(tmp_path / "model", *tiny_model("textcnn")) == "int8"


def test_morphemes(tmp_path, monkeypatch):
    pytest.importorskip("kiwipiepy")
    monkeypatch.setattr(tokens, "_kiwi", tokenizing._kiwi)  # it takes seconds to load a second
    model, _ = tiny_model("textcnn")
    tokenizer = train_tokenizer(TEXTS[:40], "morpheme", vocab_size=90)
    check_against_torch(tmp_path, model, tokenizer)
    expected = model(**tokenizer(MIXED, padding=True, return_tensors="pt")).logits.detach().numpy()
    assert hf_ksent.load(tmp_path).logits(MIXED) == pytest.approx(expected, abs=1e-5)


def test_threads_change_nothing(trained_folder, monkeypatch):
    classifier = hf_ksent.load(trained_folder, "onnx")
    expected = classifier.logits(TEXTS * 40)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert np.array_equal(classifier.logits(iter(TEXTS * 40)), expected)


def test_a_cached_model_imports_no_torch(trained_folder):
    expected = hf_ksent.load(trained_folder, "onnx").predict(TEXTS[0])
    code = (
        "import json, sys, hf_ksent; answer = hf_ksent.load(sys.argv[1], 'onnx').predict(json.loads(sys.argv[2]));"
        "print(json.dumps([answer, sorted({'torch', 'transformers', 'onnx'} & set(sys.modules))]))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, trained_folder, json.dumps(TEXTS[0])])
    assert json.loads(output) == [expected, []]


def test_the_cache_follows_content(trained_folder, tmp_path, cache, exports):
    before = hf_ksent.load(trained_folder, "onnx").logits(TEXTS[:2])
    (old,) = cache.iterdir()
    copy = shutil.copytree(trained_folder, tmp_path / "copy")
    classifier = hf_ksent.load(copy, "onnx")
    assert len(exports) == 1

    classifier.model.classifier.bias.data += 1
    classifier.model.save_pretrained(copy)
    assert hf_ksent.load(copy, "onnx").logits(TEXTS[:2]) == pytest.approx(before + 1, abs=1e-4)
    (new,) = set(cache.iterdir()) - {old}
    shutil.copy(old, new)  # whole, but stale
    assert hf_ksent.load(copy, "onnx").logits(TEXTS[:2]) == pytest.approx(before + 1, abs=1e-4)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[:999], lambda data: data[:900] + b"zzzz" + data[904:]]
)
def test_a_damaged_export_is_rebuilt(trained_folder, cache, exports, damage):
    expected = hf_ksent.load(trained_folder, "onnx").predict(MIXED)
    (path,) = cache.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    for _ in range(2):
        assert hf_ksent.load(trained_folder, "onnx").predict(MIXED) == expected
    assert len(exports) == 2


def test_a_cache_that_cannot_be_written(trained_folder, cache):
    cache.parent.write_text("a file is in the way, which stops root too")
    assert hf_ksent.load(trained_folder, "onnx").predict("정말 재밌어요")[0]["label"] == "positive"


def test_two_exports_at_once(trained_folder, cache, monkeypatch):
    """Both miss the cache, and both write to it."""
    classifier = hf_ksent.load(trained_folder)
    monkeypatch.setattr(exporting, "is_harmless", lambda *_: False)
    barrier, exported = threading.Barrier(2, timeout=60), graph_files.graph_file(SavedModel(trained_folder, "model"))
    monkeypatch.setattr(graph_files, "graph_file", lambda *_: (barrier.wait(), exported)[1])
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(hf_ksent.load, [trained_folder] * 2, ["onnx"] * 2))
    assert len(list(cache.iterdir())) == 1
    barrier.abort()  # a third export would fail
    for loaded in [*both, hf_ksent.load(trained_folder, "onnx")]:
        assert loaded.scores(MIXED) == pytest.approx(classifier.scores(MIXED), abs=1e-5)


def test_a_wrong_export_is_refused_and_not_kept(trained_folder, cache, monkeypatch):
    tensors = TabulatedTextCNN.tensors
    monkeypatch.setattr(TabulatedTextCNN, "tensors", lambda self: {name: t * 2 for name, t in tensors(self).items()})
    with pytest.raises(hf_ksent.KsentError, match="Use the torch backend"):
        hf_ksent.load(trained_folder, "onnx")
    assert not cache.exists()
