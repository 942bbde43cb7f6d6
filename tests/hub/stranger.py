"""Run by test_loading.py in a process that cannot import hf_ksent. Reads a job on standard input; prints results."""

import json
import sys

sys.modules["hf_ksent"] = None

from huggingface_hub import constants  # noqa: E402
from transformers import AutoModel, pipeline  # noqa: E402


def use(model, **options):
    classify = pipeline("text-classification", model=model, trust_remote_code=True, device="cpu", **options)
    explain = pipeline("text-explanation", model=model, trust_remote_code=True, device="cpu", **options)
    assert type(classify.model).__module__.startswith("transformers_modules.")
    return {"scores": classify(job["texts"]), "explanations": explain(job["texts"]), "dtype": str(classify.model.dtype)}


job = json.load(sys.stdin)
first, folder = job["repositories"][0], job["folder"]

# Saved again before anything has asked for the explanation pipeline's files.
loaded = pipeline("text-classification", model=first, trust_remote_code=True, device="cpu")
loaded.model.save_pretrained(folder)
loaded.tokenizer.save_pretrained(folder)

results = {repository: use(repository) for repository in job["repositories"]}
results["saved again"] = use(folder)
results["revision"] = use(first, revision=job["revision"])
results["encoders"] = [
    type(AutoModel.from_pretrained(name, trust_remote_code=True)).__name__ for name in job["encoders"]
]
for example in job["examples"]:
    exec(example, {"print": lambda value: results.setdefault("printed", []).append(value)})
constants.HF_HUB_OFFLINE = True
results["offline"] = use(first)
print(json.dumps(results))
