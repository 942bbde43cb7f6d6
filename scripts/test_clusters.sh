#!/usr/bin/env bash
# The tests on real Spark and Ray, in the .venv that scripts/test.sh made. Spark needs Java 17 or later.
set -euo pipefail
cd "$(dirname "$0")/.."
unset PYTHONDONTWRITEBYTECODE

.venv/bin/pip install --quiet --no-compile --editable ".[spark,ray]"
.venv/bin/pytest tests/clusters "$@"
