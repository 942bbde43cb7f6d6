"""Write model_cards/<name>.md for each bundled model, from its training.json and evaluation.json."""

import sys
from pathlib import Path

from hf_ksent.core.bundled import BUNDLED_MODELS
from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged
from hf_ksent.hub.cards import bundled_card

CARDS = Path(__file__).resolve().parents[1] / "model_cards"


def main(names: list[str]) -> None:
    for name in names or BUNDLED_MODELS:
        card = bundled_card(name)
        with staged(CARDS / f"{name}.md") as draft:
            draft.write_text(card, encoding="utf-8")
        print(f"Wrote model_cards/{name}.md")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KsentError as error:
        sys.exit(f"Error: {error}")
