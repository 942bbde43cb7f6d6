import pytest

from hf_ksent import KsentError
from hf_ksent.training.building import check_recipe
from hf_ksent.training.recipe import load_recipe, recipe_names
from hf_ksent.training.stages import init_stage, teacher_stages


@pytest.mark.parametrize("name", recipe_names())
def test_built_in_recipes_are_valid(name):
    recipe = load_recipe(name, ["init=ksent-textcnn"] if name == "fine-tune" else [])
    check_recipe(recipe)
    assert recipe.name == name


def test_overrides_are_typed_and_leave_their_neighbours():
    recipe = load_recipe("paper/kim-static", ["training.learning_rate=1e-3", "model.kernel_sizes=[2, 3]"])
    assert recipe.training.learning_rate == 0.001
    assert recipe.training.optimizer == "adadelta"  # from the recipe that it extends
    assert (recipe.model["kernel_sizes"], recipe.model["variant"]) == ([2, 3], "static")


@pytest.mark.parametrize(
    ("name", "override", "message"),
    [
        ("paper/textcn", "seed=1", "Did you mean 'paper/textcnn'"),
        ("paper/textcnn", "training.epoch=1", "Did you mean 'epochs'"),
        ("paper/textcnn", "trainng.epochs=1", "Did you mean 'training'"),
        ("paper/textcnn", "model.filter=1", "Did you mean 'filters'"),
        ("paper/elmo-model2", "model.bilm.lstm_sise=1", "Did you mean 'lstm_size'"),
        ("paper/textcnn", "training.epochs=-1", "training.epochs.*-1"),
        ("paper/textcnn", "model.filters=0", "filters is 0"),
        ("paper/textcnn", "model.filters=many", "filters"),
        ("paper/textcnn", "epochs", "KEY=VALUE"),
        ("paper/textcnn", "architecture=textcn", "Did you mean 'textcnn'"),
        ("paper/kim-static", "vectors=null", "needs word vectors"),
        ("paper/charcnn-small", "model.input_length=50", "is 50.*at least 123"),
        ("paper/charcnn-small", "tokenizer.kind=word", "reads characters"),
        ("paper/elmo-model2", "bilm=null", "no bilm"),
    ],
)
def test_a_bad_recipe_names_the_value_and_the_remedy(name, override, message):
    with pytest.raises(KsentError, match=message):
        check_recipe(load_recipe(name, [override]))


@pytest.mark.parametrize(
    ("text", "message"), [("a: [", "not valid YAML"), ("", "not a recipe"), ("extends: r.yaml", "itself")]
)
def test_a_damaged_recipe_file(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(KsentError, match=message):
        load_recipe(str(tmp_path / "r.yaml"))


def test_a_relative_path_is_found_beside_its_recipe(tmp_path):
    (tmp_path / "words.vec").touch()
    (tmp_path / "ksent-textcnn").mkdir()
    (tmp_path / "r.yaml").write_text("{init: ksent-textcnn, vectors: {file: words.vec}, distill: {teacher: org/name}}")
    recipe = load_recipe(str(tmp_path / "r.yaml"))
    assert recipe.vectors.file == str(tmp_path.resolve() / "words.vec")
    assert (recipe.init, recipe.distill.teacher) == ("ksent-textcnn", "org/name")


def test_only_the_film_stage_of_ksent_reviews_reads_data_and_all_stages_find_a_source_where_it_was_put():
    recipe = load_recipe("ksent-reviews", ["sources.games.data=steam:folder"])
    [teacher] = teacher_stages(recipe)
    chain = [recipe, teacher, init_stage(teacher)]
    assert [(stage.data.weight, stage.sources["games"].data) for stage in chain] == [(0, "steam:folder")] * 3
    for name in ("ksent-reviews", "ksent-textcnn"):
        films = init_stage(load_recipe(name))
        assert (films.data, films.tokenizer) == (load_recipe(films.name).data, load_recipe(films.name).tokenizer)
