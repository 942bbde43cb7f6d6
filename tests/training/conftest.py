import csv

import pytest
from support import REVIEWS


@pytest.fixture(scope="session")
def reviews_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "reviews.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *((text, ["부정", "긍정"][label]) for text, label in REVIEWS)])
    return path
