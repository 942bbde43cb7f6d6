"""Brings in the source, which is one folder up in a checkout and at the top of a source distribution."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SharedSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        top = here if (here / "src").is_dir() else here.parent
        is_wheel = self.target_name == "wheel"
        build_data["force_include"] |= {
            str(top / "src" / "hf_ksent"): "hf_ksent" if is_wheel else "src/hf_ksent",
            str(top / "LICENSE"): "hf_ksent/LICENSE" if is_wheel else "LICENSE",
        }
