#!/usr/bin/env bash
# Set up .venv and run the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

# Modules are compiled as they are imported, not all on installing. Each process that a test starts must reuse that work.
unset PYTHONDONTWRITEBYTECODE

[ -d .venv ] || python3 -m venv .venv
# torch first and pinned: it is the release that the tests are run against.
.venv/bin/pip install --quiet --no-compile torch==2.13.0
.venv/bin/pip install --quiet --no-compile --editable ".[dev]"
.venv/bin/pytest --numprocesses 2 --dist loadfile "$@"
