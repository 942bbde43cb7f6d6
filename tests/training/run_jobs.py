"""Runs several `ksent train` commands in one launch, since each launch takes seconds to start."""

import json
import sys
from pathlib import Path

from hf_ksent.cli import main

for arguments in json.loads(Path(sys.argv[1]).read_text()):
    try:
        main(["train", *arguments])
    except SystemExit as stop:
        if stop.code:
            raise
