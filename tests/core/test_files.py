import os
import signal
import subprocess
import sys

import pytest

from hf_ksent.core.files import staged

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs signals and modes")

WRITER = """
import sys
from pathlib import Path
from hf_ksent.core.files import staged

with staged(Path(sys.argv[1])) as draft:
    draft.write_text("rows")
    print("writing", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def writer(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "a.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"writing\n"
        yield process


def write(path):
    with staged(path) as draft:
        draft.write_text("new")


def test_a_terminated_run_leaves_nothing(writer, tmp_path):
    writer.terminate()
    assert writer.wait() == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_the_next_run_removes_what_a_killed_one_left_and_spares_a_live_one(writer, tmp_path):
    write(tmp_path / "b.csv")
    assert [path.read_text() for path in tmp_path.glob(".ksent-*/a.csv")] == ["rows"]
    writer.kill()
    writer.wait()
    write(tmp_path / "b.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["b.csv"]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(tmp_path, mode):
    (path := tmp_path / "a.csv").write_text("old")
    path.chmod(mode)
    write(path)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)
