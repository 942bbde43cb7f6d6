"""The demo as a Hugging Face Space."""

import os

from hf_ksent.reporting.demo import serve

# A Space's container is reached from outside, and sets this variable. Anywhere else the page stays on this computer.
serve(host="0.0.0.0" if os.environ.get("SPACE_ID") else "127.0.0.1").block_thread()
