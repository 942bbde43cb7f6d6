import copy
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from support import TEXTS, tiny_model

import hf_ksent
from hf_ksent.runtime.classifier import Classifier

MIXED = [*TEXTS[:80], "", "[PAD] 좋다\n별로", "👍"]


@pytest.fixture(scope="module", params=["torch", "onnx", "live"])
def classifier(request, trained_folder):
    if request.param == "live":
        model, tokenizer = tiny_model("bilstm")
        return Classifier.from_model(model.train(), tokenizer)
    return hf_ksent.load(trained_folder, request.param)


def test_pickles_and_copies_give_the_same_scores(classifier):
    expected, twin = classifier.scores(MIXED), classifier
    for _ in range(4):
        twin = copy.deepcopy(pickle.loads(pickle.dumps(twin)))
        assert np.array_equal(twin.scores(MIXED), expected)
    assert twin.model is not classifier.model


def test_threads_share_a_classifier(classifier):
    jobs = [MIXED, MIXED[:5], MIXED[0]] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(classifier.predict, jobs)) == list(map(classifier.predict, jobs))


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_loaded_model_travels_as_its_name(backend):
    sent = pickle.dumps(hf_ksent.load(backend=backend))
    assert len(sent) < 1000 and hf_ksent.pretrained_path().encode() not in sent


def test_a_spawned_process_in_another_folder(trained_folder, monkeypatch):
    monkeypatch.chdir(trained_folder.parent)
    classifier = hf_ksent.load(trained_folder.name, "onnx")
    monkeypatch.chdir(trained_folder)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(classifier.predict, MIXED).result() == classifier.predict(MIXED)


FORKING = """
import multiprocessing, numpy, hf_ksent
texts = ["정말 재밌어요", "배우는 좋은데 지루하다"] * 2000
for backend in ("onnx", "torch"):
    classifier = hf_ksent.load(backend=backend)
    expected = classifier.scores(texts)  # this starts threads, which a fork does not inherit
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert numpy.allclose(pool.apply_async(classifier.scores, [texts]).get(60), expected, atol=1e-6)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_of_a_process_that_has_used_threads():
    subprocess.run([sys.executable, "-c", FORKING], env=os.environ | {"OMP_NUM_THREADS": "2"}, check=True)


def test_weights_that_changed_in_memory_travel_too(trained_folder):
    classifier = hf_ksent.load(trained_folder)
    classifier.model.classifier.bias.data[0] += 5
    assert np.array_equal(pickle.loads(pickle.dumps(classifier)).scores(MIXED), classifier.scores(MIXED))


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_folder_that_changed_is_not_taken_for_the_model(trained_folder, tmp_path, backend):
    folder = shutil.copytree(trained_folder, tmp_path / "model")
    classifier = hf_ksent.load(folder, backend)
    sent = pickle.dumps(classifier)
    tiny_model("textcnn")[0].save_pretrained(folder)
    assert np.array_equal(copy.deepcopy(classifier).scores(MIXED), classifier.scores(MIXED))
    with pytest.raises(hf_ksent.KsentError, match="has changed since"):
        pickle.loads(sent)
