import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from support import VARIANTS
from tiny_recipes import write_recipe

LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
# Plain SGD keeps rounding differences small, and 36 validation rows leave a last batch that needs padding.
EXACT = ["model.dropout=0", "training.optimizer=sgd", "training.select_by=loss", "data.validation=0.11"]
EXACT += ["training.learning_rate=0.2"]
SHORT = ["training.max_steps=3"]


def launch(script, *arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port}".split()
    return subprocess.run(
        [sys.executable, "-m", "accelerate.commands.launch", *options, script, *arguments],
        env={**os.environ, "GLOO_SOCKET_IFNAME": LOOPBACK, "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        timeout=400,
        check=False,
    )


@pytest.fixture(scope="module")
def launched(tmp_path_factory, reviews_file):
    """One launch of two processes: every variant, an exact run, and last a job that fails on the main process."""
    folder = tmp_path_factory.mktemp("distributed")

    def job(variant, output, *overrides, data=reviews_file):
        return [str(write_recipe(folder, variant)), *overrides, "--data", str(data), "--output", str(folder / output)]

    jobs = [job(variant, variant, *SHORT) for variant in [*VARIANTS, "bilm"]]
    jobs += [job("bilstm", "exact", *EXACT), job("textcnn", "failed", data=folder / "missing.csv")]
    (folder / "jobs.json").write_text(json.dumps(jobs))
    return folder, launch(Path(__file__).with_name("run_jobs.py"), folder / "jobs.json")


@pytest.mark.parametrize("variant", [*VARIANTS, "bilm"])
def test_every_variant_trains_as_one_job_of_two_processes(launched, variant):
    folder, result = launched
    assert (folder / variant).is_dir(), result.stderr
    assert json.loads((folder / variant / "training.json").read_bytes())["world_size"] == 2


def test_two_processes_reach_the_weights_and_scores_of_one(launched, ksent, reviews_file):
    folder, result = launched
    alone = ksent("train", folder / "bilstm.yaml", *EXACT, "--data", reviews_file, "--output", folder / "alone")
    weights = [load_file(folder / name / "model.safetensors") for name in ("exact", "alone")]
    torch.testing.assert_close(*weights, rtol=1e-3, atol=1e-4)
    # Trainer's own evaluation, gathered from both processes, counts each row once.
    checks = [line[line.index("accuracy") :] for line in alone.err.splitlines() if line.startswith("Step")]
    assert len(checks) == 3
    assert all(check in result.stderr for check in checks)
    assert result.stderr.count("36 validation. Tokens") == 1  # prepared once, by the main process


def test_when_the_main_process_fails_the_other_stops(launched):
    folder, result = launched
    assert result.returncode != 0
    assert "Error: " in result.stderr
    assert "missing.csv" in result.stderr
    assert not list(folder.glob("failed*"))
