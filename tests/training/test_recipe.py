import pytest

from hf_ksent import KsentError
from hf_ksent.training.building import check_recipe
from hf_ksent.training.recipe import load_recipe, recipe_names
from hf_ksent.training.stages import bilm_stage, init_stage, teacher_stages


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
        ("paper/textcnn", "distill.teacher=[mine,", "quote all of it"),
        ("paper/textcnn", "architecture=textcn", "Did you mean 'textcnn'"),
        ("paper/kim-static", "vectors=null", "needs word vectors"),
        ("paper/charcnn-small", "model.input_length=50", "is 50.*at least 123"),
        ("paper/charcnn-small", "tokenizer.kind=word", "reads characters"),
        ("paper/elmo-model2", "bilm=null", "no bilm"),
        ("ksent-elmo-joint", "sources.shops.teacher=ksent-reviews", "Set distill.teacher"),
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
    films = init_stage(load_recipe("ksent-reviews"))
    assert (films.data, films.tokenizer) == (load_recipe(films.name).data, load_recipe(films.name).tokenizer)


def all_stages(recipe):
    own = filter(None, [init_stage(recipe), *teacher_stages(recipe), bilm_stage(recipe, on_nsmc=True)])
    return [recipe, *(each for stage in own for each in all_stages(stage))]


def test_every_stage_of_an_ensemble_keeps_the_same_rows_for_validation():
    stages = all_stages(load_recipe("ksent-elmo-bigru", ["data.validation=0.2", "sources.shops.split_seed=7"]))
    assert {"ksent-bilm", "ksent-bilm-reviews"} < {stage.name for stage in stages}
    assert {stage.data.validation for stage in stages} == {0.2}
    assert {stage.sources["shops"].split_seed for stage in stages if stage.sources} == {7}


@pytest.mark.parametrize("name", ["ksent-textcnn", "ksent-charcnn", "ksent-bilstm-attention", "ksent-elmo-bigru"])
def test_no_other_domains_leaves_only_the_users_data(name, tmp_path):
    for stage in all_stages(load_recipe(name, ["data.other_domains=0", "data.raw=false"])):
        assert not (stage.sources or stage.data.other_domains or stage.data.raw), stage.name
    (tmp_path / "mine.yaml").write_text(
        f"extends: {name}\ndata: {{other_domains: 0}}\nsources: {{own: {{data: a.csv}}}}"
    )
    assert list(load_recipe(str(tmp_path / "mine.yaml")).sources) == ["own"]


def test_a_teachers_list_cannot_be_empty():
    with pytest.raises(KsentError, match=r"distill\.teacher"):
        load_recipe("ksent-charcnn", ["distill.teacher=[]"])


@pytest.mark.parametrize("name", ["ksent-textcnn", "ksent-charcnn", "ksent-bilstm-attention"])
def test_a_students_recipe_needs_no_stage_and_runs_without_a_teacher(name):
    assert [stage.name for stage in all_stages(load_recipe(name))] == [name]
    alone = load_recipe(name, ["distill=null", "vectors=null"])
    assert alone.sources and not any(source.teacher for source in alone.sources.values())


@pytest.mark.parametrize("override", ["model.freeze_bilm=true", "bilm=ksent-elmo-bigru", "training.language_task=0"])
def test_a_stage_drops_the_language_task_that_it_cannot_or_may_not_learn(override):
    assert init_stage(load_recipe("ksent-elmo-bigru")).training.language_task
    assert not init_stage(load_recipe("ksent-elmo-bigru", [override])).training.language_task
