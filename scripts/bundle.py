"""Make a trained model the bundled one of that name: python scripts/bundle.py FOLDER NAME

It also records the model's token ids and scores, which the tests hold every later release to. Then measure it with
scripts/reproduce.py and write its card with scripts/write_cards.py.
"""

import argparse
import json
import shutil
from pathlib import Path

import hf_ksent
from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.hub.staging import copy_without_code

RECORDS = Path(__file__).parent.parent / "tests" / "recorded"
SENTENCES = [
    "정말 재밌어요",
    "배우는 좋은데 지루하다",
    "시간아깝다ㅠㅠ",
    "OST는 Good 👍 [PAD]",
    "방이 깨끗하고 조용했어요",
    "",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name", choices=BUNDLED_MODELS)
    args = parser.parse_args()

    classifier = hf_ksent.load(args.folder)  # before anything is deleted
    rows = zip(SENTENCES, classifier.tokenizer(SENTENCES)["input_ids"], classifier.scores(SENTENCES), strict=True)
    lines = [
        json.dumps({"text": text, "input_ids": ids, "positive": round(float(scores[1]), 6)}, ensure_ascii=False) + "\n"
        for text, ids, scores in rows
    ]
    target = Path(hf_ksent.pretrained_path(args.name))
    if target.resolve() != args.folder.resolve():
        shutil.rmtree(target, ignore_errors=True)
        copy_without_code(args.folder, target)
    RECORDS.mkdir(exist_ok=True)
    (RECORDS / f"{args.name}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
