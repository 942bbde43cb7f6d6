import pytest
import torch
from safetensors.torch import load_file
from support import TEXTS
from tiny_recipes import write_recipe

from hf_ksent import KsentError
from hf_ksent.torch_runtime.checkpoints import load_checkpoint
from hf_ksent.training.language_task import LanguageTask
from hf_ksent.training.recipe import load_recipe
from hf_ksent.training.run import train


@pytest.fixture(scope="module")
def folders(tmp_path_factory, reviews_file):
    """A barely trained biLM, and classifiers on it without and with the task."""
    folder = tmp_path_factory.mktemp("language")
    train(load_recipe(str(write_recipe(folder, "bilm")), ["training.max_steps=2"]), str(reviews_file), folder / "bilm")
    recipe = str(write_recipe(folder, "elmo-bigru", bilm=str(folder / "bilm")))
    for name, weight in {"plain": 0, "joint": 1}.items():
        settings = [f"training.language_task={weight}", "training.select_by=last", "training.epochs=2"]
        train(load_recipe(recipe, settings), str(reviews_file), folder / name)
    return folder


def batch_and_loss(folders, name):
    """The loss of that classifier's biLM under the pretrained softmax."""
    model, tokenizer = load_checkpoint(folders / name)
    task = LanguageTask(model, str(folders / "bilm"), weight=0.5).eval()
    batch = tokenizer(TEXTS[::8], padding=True, return_tensors="pt")
    model(**batch)
    return model, batch, task(**batch)


def test_the_loss_is_that_of_the_language_model_itself_times_the_weight(folders):
    model, batch, loss = batch_and_loss(folders, "plain")
    language_model, _ = load_checkpoint(folders / "bilm", classifier_only=False)
    language_model.encoder.bilm = model.encoder.elmo.bilm
    torch.testing.assert_close(loss, 0.5 * language_model(**batch).loss)


def test_the_bilm_goes_on_learning_the_language_and_the_saved_model_is_a_plain_classifier(folders):
    assert batch_and_loss(folders, "joint")[-1] < 0.9 * batch_and_loss(folders, "plain")[-1]
    plain, joint = (load_file(folders / name / "model.safetensors") for name in ("plain", "joint"))
    assert plain.keys() == joint.keys()


def test_a_classifier_has_no_softmax_to_lend(folders):
    model, _ = load_checkpoint(folders / "plain")
    with pytest.raises(KsentError, match="is a classifier"):
        LanguageTask(model, str(folders / "joint"), weight=1)


@pytest.mark.parametrize("name", ["paper/textcnn", "paper/elmo-model2", "ksent-bilm", "ksent-elmo-ratings"])
def test_it_needs_a_bilm_that_trains(name):
    with pytest.raises(KsentError, match="language_task is for"):
        load_recipe(name, ["training.language_task=1"])
