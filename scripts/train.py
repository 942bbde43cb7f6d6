"""`ksent train` as a script, for launchers: accelerate launch scripts/train.py RECIPE --data DATA --output DIR"""

import sys

from hf_ksent.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
