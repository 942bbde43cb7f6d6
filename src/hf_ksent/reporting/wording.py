"""The report's sentences, in Korean or English. They are plain text: the template escapes them."""

from importlib.resources import files
from typing import Any, Literal

import yaml

from hf_ksent.analysis.aspects import aspect_title
from hf_ksent.analysis.timeline import Stretch
from hf_ksent.core.labels import polarity_of

Language = Literal["ko", "en"]
_LONGEST_NAME = 60


def shorten(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def percent(share: float) -> str:
    """Whole, except that some is never called none, nor most called all."""
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


class Wording:
    def __init__(self, language: Language) -> None:
        source = files("hf_ksent.reporting").joinpath("templates/wording.yaml").read_text(encoding="utf-8")
        self._sentences = {key: versions[language] for key, versions in yaml.safe_load(source).items()}
        self._language = language

    def say(self, key: str, **values: Any) -> str:
        return self._sentences[key].format(**values)

    def label(self, name: str) -> str:
        known = polarity_of(name) or (name == "mixed" and name)
        return self.say(known) if known else shorten(name)

    def aspect(self, name: str) -> str:
        return shorten(aspect_title(name, self._language))

    def group(self, name: str) -> str:
        return shorten(name) or self.say("group_blank")

    def days(self, stretch: Stretch) -> str:
        return stretch.first if stretch.first == stretch.last else self.say("days", **stretch._asdict())
