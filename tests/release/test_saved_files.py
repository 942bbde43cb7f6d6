"""What the first release stored opens today, and gives the results that `record.py` noted then."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

import hf_ksent

SAVED = Path(__file__).parent / "saved"
MODELS, TOKENIZERS, VECTORS = (
    json.loads((SAVED / f"{name}.json").read_bytes()) for name in ("models", "tokenizers", "vectors")
)
CLASSIFIERS = [name for name in MODELS if name != "bilm"]
INT8_TOLERANCE = 0.08  # what the release allowed its own ONNX backend


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A copy in which each model has its code beside it, as it was saved."""
    folder = shutil.copytree(SAVED, tmp_path_factory.mktemp("release") / "saved")
    with tarfile.open(folder / "remote_code.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python 3.11.2 has none
        archive.extractall(folder)
    return folder


def assert_same_explanation(today, released):
    assert (today["label"], today["method"]) == (released["label"], released["method"])
    assert today["score"] == pytest.approx(released["score"], abs=1e-4)
    spans = [span | {"weight": pytest.approx(span["weight"], rel=1e-3, abs=1e-4)} for span in released["spans"]]
    assert today["spans"] == spans


@pytest.mark.parametrize(("backend", "tolerance"), [("torch", 1e-4), ("onnx", INT8_TOLERANCE)])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifier_gives_its_scores(saved, name, backend, tolerance):
    classifier, released = hf_ksent.load(str(saved / "models" / name), backend=backend), MODELS[name]
    texts = released["texts"]
    np.testing.assert_allclose(classifier.scores(texts), released["scores"], atol=tolerance)
    assert classifier.logits(texts).shape == (len(texts), 2)
    assert classifier.predict(texts[0]) == [pytest.approx(released["answers"][0], abs=tolerance)]
    assert list(classifier.labels) == ["negative", "positive"]
    assert (classifier.problem_type, classifier.max_length) == ("single_label_classification", 1024)
    assert classifier.model.config.vocab_size == len(classifier.tokenizer)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifier_gives_its_explanations(saved, name):
    classifier = hf_ksent.load(saved / "models" / name)
    for released in MODELS[name]["explanations"]:
        assert_same_explanation(classifier.explain(MODELS[name]["texts"][1], method=released["method"])[0], released)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_pipelines_open_a_classifier(saved, name):
    folder, released = str(saved / "models" / name), MODELS[name]
    answers = pipeline("text-classification", model=folder)(released["texts"])
    assert answers == [pytest.approx(answer, abs=1e-4) for answer in released["answers"]]
    explanation = pipeline("text-explanation", model=folder)(released["texts"][1], method="lrp")
    assert_same_explanation(explanation, released["explanations"][0])


@pytest.mark.parametrize("name", MODELS)
def test_an_encoder_gives_its_states(saved, name):
    folder = saved / "models" / name
    batch = AutoTokenizer.from_pretrained(folder)(MODELS[name]["texts"][0], return_tensors="pt")
    states = AutoModel.from_pretrained(folder)(**batch).last_hidden_state[0]
    np.testing.assert_allclose(states.detach(), MODELS[name]["states"], atol=1e-4)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_released_remote_code_runs_beside_todays_package(saved, name, tmp_path):
    """Today's explanations reach the released network through its documented interface alone."""
    folder, released = str(saved / "models" / name), MODELS[name]
    model = AutoModelForSequenceClassification.from_pretrained(folder, trust_remote_code=True)
    explainer = pipeline("text-explanation", model=model, tokenizer=AutoTokenizer.from_pretrained(folder))
    assert_same_explanation(explainer(released["texts"][1], method="lrp"), released["explanations"][0])


WITHOUT_THE_PACKAGE = """
import json, sys
sys.modules["hf_ksent"] = None
from transformers import pipeline
text, *folders = sys.argv[1:]
explainers = [pipeline("text-explanation", model=folder, trust_remote_code=True) for folder in folders]
print(json.dumps([explain(text, method="lrp") for explain in explainers]))
"""


def test_a_released_folder_runs_as_remote_code_even_once_saved_over(saved, tmp_path, monkeypatch):
    folders = [saved / "models" / name for name in CLASSIFIERS]
    for name in CLASSIFIERS:
        folders.append(shutil.copytree(saved / "models" / name, tmp_path / f"again-{name}"))
        AutoModelForSequenceClassification.from_pretrained(folders[-1]).save_pretrained(folders[-1])
    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path / "modules"))
    command = [sys.executable, "-c", WITHOUT_THE_PACKAGE, MODELS["textcnn"]["texts"][1], *folders]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for name, explanation in zip(CLASSIFIERS * 2, json.loads(run.stdout), strict=True):
        assert_same_explanation(explanation, MODELS[name]["explanations"][0])


@pytest.mark.parametrize("kind", TOKENIZERS)
def test_a_tokenizer_gives_its_ids_and_offsets(saved, kind):
    from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer

    encoded = KsentTokenizer.from_pretrained(saved / "tokenizers" / kind)(
        TOKENIZERS[kind]["texts"], return_offsets_mapping=True
    )
    assert json.loads(json.dumps(dict(encoded))) == TOKENIZERS[kind]["encoded"]


@pytest.mark.parametrize("name", VECTORS)
def test_a_vector_file_gives_its_neighbours(saved, name, ksent):
    result = ksent("vectors", "nearest", saved / "vectors" / name, "영화가", "--top", 3, "--json")
    released = [{"word": word, "similarity": pytest.approx(cosine, abs=1e-5)} for word, cosine in VECTORS[name]]
    assert json.loads(result.out) == released


@pytest.mark.parametrize("name", [*MODELS, "every-key"])
def test_a_recipe_trains(saved, name, ksent, tmp_path):
    """`every-key` fine-tunes a released model beside a released teacher, and `elmo-bigru` starts from the biLM."""
    recipe = saved / "recipes" / f"{name}.yaml"
    result = ksent("train", recipe, "training.max_steps=2", "--data", saved / "reviews.csv", "--output", tmp_path / "m")
    assert result.code == 0, result.err
    assert (tmp_path / "m" / "model.safetensors").is_file()


def test_a_training_record_rebuilds_its_validation_rows(saved, ksent):
    folder = saved / "models" / "textcnn"
    released = json.loads((folder / "training.json").read_bytes())
    result = ksent("evaluate", folder, "--data", saved / "reviews.csv", "--split", "validation", "--json")
    today = json.loads(result.out)
    assert today["rows"] == released["data"]["rows"]["validation"]
    assert today["accuracy"] == pytest.approx(released["metrics"]["accuracy"])


def test_released_records_make_a_card(saved, ksent, tmp_path):
    result = ksent("publish", saved / "models" / "textcnn", "org/name", "--stage", tmp_path / "draft")
    assert result.code == 0, result.err
    assert "reviews.csv" in (tmp_path / "draft" / "README.md").read_text(encoding="utf-8")
