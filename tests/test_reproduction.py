"""The runs behind the published tables, and their records."""

import json
import re
import sys
from dataclasses import replace

import pytest
import reproduce
import torch
from reproduction import experiments as experiments_module
from reproduction.deletion import deletion_curves, without_most_relevant
from reproduction.experiments import Data, Experiments, Run, outcome
from reproduction.records import Records
from reproduction.tables import MARKED_TABLE, PAGES, PUBLISHED, SHOWN, markdown, with_tables
from support import REVIEWS, TEXTS
from tiny_recipes import write_recipe

from hf_ksent import KsentError
from hf_ksent.corpora.examples import Examples


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_published_tables_are_those_of_the_records(page):
    text = page.read_text(encoding="utf-8")
    assert with_tables(text) == text, "Run scripts/write_tables.py"


def test_every_table_is_published_once():
    names = [found["name"] for page in PAGES for found in MARKED_TABLE.finditer(page.read_text(encoding="utf-8"))]
    assert sorted(names) == sorted(SHOWN)


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_typed_figure_is_replaced_and_the_prose_is_kept(gap):
    page = f"Before\n<!-- table: bundled -->\n{gap}| Model |\n|---|\n| 99.99 |\n\nAfter | it\n"
    written = with_tables(page)
    assert "99.99" not in written and "| `ksent-textcnn` |" in written
    assert written.startswith("Before\n<!-- table: bundled -->\n| Model |") and written.endswith("|\n\nAfter | it\n")


def test_figures_are_set_to_the_right_and_a_missing_cell_is_empty():
    table = markdown([{"Model": "a", "Gain": "-1.0"}, {"Model": "b"}])
    assert table == "| Model | Gain |\n| --- | --: |\n| a | -1.0 |\n| b |  |\n"


def test_several_seeds_give_a_spread_beside_the_papers_figure():
    runs = [{"accuracy": accuracy, "epochs": 2, "cpu_seconds": 90} for accuracy in (0.80, 0.82, 0.84)]
    assert outcome(runs, paper=84.59) == {"Paper": "84.6", "Ours": "82.0 ± 2.0", "Epochs": "2.0", "CPU minutes": "1.5"}


def write_rows(path, rows):
    path.write_text("text,label\n" + "".join(f"{text},{'np'[label]}\n" for text, label in rows), encoding="utf-8")


@pytest.fixture
def run(tmp_path):
    write_rows(tmp_path / "train.csv", REVIEWS[:200])
    write_rows(tmp_path / "test.csv", REVIEWS[200:])
    return Run("tiny", str(write_recipe(tmp_path, "textcnn")), Data("train.csv", "test.csv"))


@pytest.fixture
def trainings(monkeypatch):
    """The seed of each model that is trained."""
    seeds, train = [], experiments_module.train

    def counted(recipe, *args, **kwargs):
        seeds.append(recipe.seed)
        return train(recipe, *args, **kwargs)

    monkeypatch.setattr(experiments_module, "train", counted)
    return seeds


def test_a_run_is_kept_only_for_the_same_recipe_and_data(run, trainings, tmp_path, caplog):
    experiments = Experiments(Records(tmp_path / "records"), tmp_path, tmp_path / "runs")
    first = experiments.scores(run)
    assert first[0]["rows"] == len(REVIEWS) - 200 and first[0]["accuracy"] > 0.9
    assert experiments.scores(run) == first and len(trainings) == 1

    write_rows(tmp_path / "train.csv", [(text, 1 - label) for text, label in REVIEWS[:200]])
    assert experiments.scores(run)[0]["accuracy"] < 0.1 and len(trainings) == 2
    assert caplog.text.count("is of other data") == 1
    assert experiments.scores(replace(run, settings=["training.epochs=1"]))[0]["epochs"] < 2 and len(trainings) == 3


def test_records_replay_without_the_data_unless_the_recipe_has_changed(run, trainings, tmp_path):
    records = Records(tmp_path / "records")
    scores = Experiments(records, tmp_path, tmp_path / "runs", seeds=[3, 4]).scores(run)
    assert trainings == [3, 4]
    assert json.loads((records.folder / "tiny-seed3.json").read_bytes())["data"].keys() == {"train.csv", "test.csv"}
    assert Experiments(records, seeds=[3, 4]).scores(run) == scores
    assert outcome(Experiments(records).scores(run)) == {"Ours": "not run"}
    with pytest.raises(KsentError, match="another recipe"):
        Experiments(records, seeds=[3]).scores(replace(run, short=["training.epochs=1"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--seeds 1,1", "different whole numbers"),
        ("nonsense", "no table nonsense"),
        ("kim-sentences", "is missing"),
        ("--bilm paper/bilm", "not a folder"),
        ("--output file", "Choose another --output"),
        ("kim-sentences neutral", "Not made: kim-sentences, neutral"),
        ("--data nowhere", "not a folder"),
        ("--publish --full", "leave out --full"),
    ],
)
def test_bad_arguments_are_named(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    monkeypatch.setattr(sys, "argv", ["", "--data", str(tmp_path), "--output", str(tmp_path), *arguments.split()])
    with pytest.raises(SystemExit) as stop:
        reproduce.main()
    assert stop.value.code and message in capsys.readouterr().err


@pytest.mark.parametrize(("count", "expected"), [(0, [5, 6, 7, 2]), (1, [5, 7, 2]), (2, [5, 2]), (5, [2])])
def test_deletion_keeps_the_order_and_the_end_mark(count, expected):
    relevance = torch.tensor([[0.1, 0.9, 0.5, 1.0]])
    assert without_most_relevant(torch.tensor([[5, 6, 7, 2]]), relevance, count).tolist() == [expected]


def test_deleting_by_relevance_hurts_more_than_at_random(trained_folder, tmp_path):
    test = Examples(TEXTS, torch.tensor([label for _, label in REVIEWS]).numpy(), ["negative", "positive"])
    curves = deletion_curves(trained_folder, test, tmp_path / "curves.png")["accuracy"]
    assert curves["lrp"][0] == curves["random"][0] == 1 and curves["lrp"][1] < curves["random"][1] - 0.1
    assert (tmp_path / "curves.png").stat().st_size


@pytest.mark.parametrize(
    ("change", "is_current"),
    [
        (lambda record: record["weights"].update({"ksent-charcnn": "another"}), True),
        (lambda record: record["weights"].update({"ksent-textcnn": "another"}), False),
        (lambda record: record["weights"].update({"ksent-textcnn/graph.onnx": "another"}), False),
        (lambda record: record.update(models=["my-shop"]), False),
        (lambda record: record["machine"].update(threads=2), False),
    ],
)
def test_a_speed_is_shown_only_for_the_model_and_the_options_that_were_measured(change, is_current, tmp_path):
    record = json.loads((PUBLISHED.records.folder / "speed" / "server.json").read_bytes())
    change(record)
    (tmp_path / "speed").mkdir()
    (tmp_path / "speed" / "server.json").write_text(json.dumps(record))
    page = "<!-- table: server -->\n"
    if is_current:
        assert with_tables(page, Experiments(Records(tmp_path))) == with_tables(page)
    else:
        with pytest.raises(KsentError, match="other models or options"):
            with_tables(page, Experiments(Records(tmp_path)))


def test_the_readme_opens_with_the_figures_of_its_table():
    opening = " ".join(PAGES[0].read_text(encoding="utf-8").partition("<!-- table")[0].split())
    default, *_, koelectra = SHOWN["headline"](PUBLISHED)
    films, size = "Films (%)", "Size (MB)"
    assert (
        f"is {default[size]} MB, scores {default[films]}% on NSMC, where KoELECTRA-small has {koelectra[films]}%"
        in opening
    )
    promised = re.search(r"over ([\d,]+) reviews a second", opening)[1]
    assert int(promised.replace(",", "")) < int(default["Texts a second"].replace(",", ""))
