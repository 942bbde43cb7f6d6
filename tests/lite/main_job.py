"""What hf_ksent-lite must do, where torch is really absent. scripts/test_lite.sh runs it."""

import csv
import pickle
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import hf_ksent
from hf_ksent.core.bundled import BUNDLED_MODELS


def ksent(*args):
    return subprocess.run([Path(sys.executable).with_name("ksent"), *args], capture_output=True, text=True)


reviews = sys.argv[1]
assert not list(filter(find_spec, ("torch", "transformers", "datasets", "sklearn")))
assert ksent("predict", "정말 재밌어요").stdout.startswith("positive\t")
for name in BUNDLED_MODELS:
    classifier = pickle.loads(pickle.dumps(hf_ksent.load(name, backend="auto")))
    assert classifier.scores(["정말 좋아요", "최악이다"]).shape == (2, len(classifier.labels))

for output in ("labelled.xlsx", "labelled.csv"):
    done = ksent("predict", "--input", reviews, "--output", output)
    assert done.returncode == 0, done.stderr
with Path("labelled.csv").open(encoding="utf-8-sig", newline="") as file:
    assert {"positive", "negative"} <= {row["sentiment"] for row in csv.DictReader(file)}

done = ksent("analyze", "--input", reviews, "--output", "analysed.xlsx")
assert done.returncode == 0, done.stderr

done = ksent("report", reviews, "--by", "상품명", "--output", "report.html")
assert done.returncode == 0 and "제주 감귤" in Path("report.html").read_text(encoding="utf-8"), done.stderr

Path("words.vec").write_text("배우 1 0\n연기 1 1\n", encoding="utf-8")
assert ksent("vectors", "nearest", "words.vec", "배우").stdout == "0.707\t연기\n"

for command in (
    ["explain", "좋다"],
    ["predict", "좋다", "--explain"],
    ["predict", "좋다", "--backend", "torch"],
    ["train", "--init", "ksent-textcnn", "--data", reviews, "--output", "trained"],
    ["evaluate", "ksent-textcnn", "--data", reviews],
    ["export", "ksent-textcnn", "--onnx", "exported"],
    ["publish", "ksent-textcnn", "org/name", "--stage", "staged"],
):
    done = ksent(*command)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "pip install ." in done.stderr, (
        command,
        done.stderr,
    )
print("hf_ksent-lite labels texts and files.")
