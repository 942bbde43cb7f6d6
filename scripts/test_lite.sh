#!/usr/bin/env bash
# Install hf_ksent-lite from its wheel into an environment of its own, and do its main job there.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

python3 -m venv env
env/bin/pip wheel --quiet --no-deps "$checkout/lite"
env/bin/pip install --quiet ./hf_ksent_lite-*.whl
megabytes=$(du -sm env | cut -f1)
echo "The environment takes $megabytes MiB."
[ "$megabytes" -lt 333 ] # 350 MB

# A file in place of the home folder: nothing can be written there, even by root.
touch home
without_a_home() { HOME=$scratch/home XDG_CACHE_HOME= KSENT_CACHE= HF_HUB_OFFLINE=1 "$@"; }
without_a_home env/bin/python "$checkout/tests/lite/main_job.py" "$checkout/examples/reviews.csv"

# What the Dockerfile installs and runs.
env/bin/pip install --quiet "$checkout/lite[serve]"
without_a_home env/bin/python "$checkout/tests/lite/server_job.py"
