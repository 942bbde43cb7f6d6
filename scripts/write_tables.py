"""Write the tables of the README and the docs from the records in results/ and the bundled models' evaluation.json."""

import sys

from reproduction.tables import PAGES, with_tables

from hf_ksent.core.errors import KsentError


def main() -> None:
    for path in PAGES:
        page = path.read_text(encoding="utf-8")
        if (written := with_tables(page)) != page:
            path.write_text(written, encoding="utf-8")
            print(f"Wrote {path.name}")


if __name__ == "__main__":
    try:
        main()
    except KsentError as error:
        sys.exit(f"Error: {error}")
