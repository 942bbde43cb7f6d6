import json

import pytest
from support import save, tiny_model

from hf_ksent.tables.reading import read_table

GOOD, BAD = "영화가 정말 재밌어요", "배송이 너무 별로예요"


@pytest.fixture
def analyze(ksent, trained_folder, tmp_path):
    """The user's own words decide the aspects, so the aspect model may be untrained."""
    aspect_model = save(tmp_path / "aspects", *tiny_model("textcnn", id2label={0: "price", 1: "overall"}))
    (tmp_path / "own.yaml").write_text("작품: [영화]\n택배: [배송]\n", encoding="utf-8")
    models = ["--model", trained_folder, "--aspect-model", aspect_model, "--aspects", tmp_path / "own.yaml"]
    return lambda *args: ksent("analyze", *models, *args)


def test_texts_and_then_a_file(analyze, tmp_path):
    lines = [line.split("\t") for line in analyze(f"{GOOD}\n{BAD}", " ").out.splitlines()]
    assert [[*line[:-2], line[-1]] for line in lines] == [
        ["mixed", f"{GOOD}\\n{BAD}"],
        ["  작품", "positive", GOOD],
        ["  택배", "negative", BAD],
        ["", " "],
    ]
    answer = json.loads(analyze(BAD, "--json").out)
    assert (answer["text"], [(each["aspect"], each["end"]) for each in answer["opinions"]]) == (BAD, [("택배", 11)])

    (source := tmp_path / "in.csv").write_text(f"번호,리뷰\n1,{GOOD}\n2,{BAD}\n3,最悪でした\n", encoding="utf-8")
    summary = json.loads(analyze("--input", source, "--output", tmp_path / "out.xlsx", "--json").out)
    assert (summary["unreadable"], summary["aspects"]) == (1, {"작품": {"positive": 1}, "택배": {"negative": 1}})
    assert read_table(tmp_path / "out.xlsx", "리뷰").to_numpy()[:, 2:].tolist() == [
        ["긍정", "긍정", None],
        ["부정", None, "부정"],
        ["판독 불가", None, None],
    ]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "nothing to label"),
        (["좋다", "--language", "ko"], "--language is for labelling a file"),
        (["--input", "a.csv"], "--output a-analysed.xlsx"),
        (["좋다", "--aspects", "gone.yaml"], "Cannot read gone.yaml"),
    ],
)
def test_bad_arguments_give_one_line(ksent, args, message):
    code, out, err = ksent("analyze", *args)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err
