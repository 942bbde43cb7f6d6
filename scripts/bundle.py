"""Make a trained model the bundled one of that name: python scripts/bundle.py FOLDER NAME [--texts FILE]

It puts the ONNX graph beside the weights, and records the model's token ids and scores, which the tests hold every
later release to. docs/results.md says how to measure it, and to write its card and the docs' tables.
"""

import argparse
import json
import shutil
from pathlib import Path

import hf_ksent
from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.corpora.sources import load_texts
from hf_ksent.export.graph_files import complete_folder
from hf_ksent.hub.staging import copy_without_code
from hf_ksent.runtime.locating import GRAPH_FILE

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
    parser.add_argument(
        "--texts",
        nargs="+",
        default=[],
        help="files of validation texts, to choose int8 or fp32 on anew",
    )
    args = parser.parse_args()
    if not args.texts and not (args.folder / GRAPH_FILE).exists():
        parser.error(f"{args.folder} has no {GRAPH_FILE}. Give --texts, on which to choose between int8 and fp32.")
    texts = [text for source in args.texts for text in load_texts(source)]

    classifier = hf_ksent.load(args.folder)  # before anything is deleted
    rows = zip(SENTENCES, classifier.tokenizer(SENTENCES)["input_ids"], classifier.scores(SENTENCES), strict=True)
    lines = []
    for text, ids, scores in rows:
        named = {label: round(score, 6) for label, score in zip(classifier.labels, scores.tolist(), strict=True)}
        lines.append(json.dumps({"text": text, "input_ids": ids, "scores": named}, ensure_ascii=False) + "\n")
    target = Path(hf_ksent.pretrained_path(args.name))
    if target.resolve() != args.folder.resolve():
        shutil.rmtree(target, ignore_errors=True)
        copy_without_code(args.folder, target)
    spec = target / "tokenizer.json"  # half of it is indentation
    spec.write_text(json.dumps(json.loads(spec.read_bytes()), ensure_ascii=False, separators=(",", ":")), "utf-8")
    complete_folder(target, texts)
    RECORDS.mkdir(exist_ok=True)
    (RECORDS / f"{args.name}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
