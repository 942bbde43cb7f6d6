"""Running something once another package has been imported."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from typing import Any


class _Tripwire:
    """wrapt does the work, but takes a tenth of a second to import. So it too waits until the package is looked for."""

    def __init__(self, package: str, hook: Callable[[Any], Any]) -> None:
        self.package, self.hook = package, hook

    def hand_over(self) -> None:
        from wrapt import register_post_import_hook

        register_post_import_hook(self.hook, self.package)

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name != self.package:
            return None
        sys.meta_path.remove(self)
        self.hand_over()
        return find_spec(name)


def after_import(package: str, hook: Callable[[Any], Any]) -> None:
    """Call `hook` with the package when it has been imported, which may be now."""
    tripwire = _Tripwire(package, hook)
    if package in sys.modules:
        tripwire.hand_over()
    else:
        sys.meta_path.insert(0, tripwire)
