"""Where caches live, and how a file or folder is written so that nobody ever sees half of it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hf_ksent.core.errors import KsentError


def cache_folder(name: str) -> Path:
    """A folder of the cache: under $KSENT_CACHE, else under ~/.cache/hf_ksent. It may not exist yet."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hf_ksent"
    return Path(os.environ.get("KSENT_CACHE") or default) / name


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a scratch path to make a file or a folder at. It replaces `target` if the block ends well."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".ksent-", dir=target.parent))
    except OSError as error:
        raise KsentError(f"Cannot write to {target.parent} ({error.strerror}). Choose another folder.") from error
    try:
        draft = scratch / target.name
        yield draft
        if draft.is_dir() and target.is_dir():  # a rename replaces only an empty folder
            target.rename(scratch / f"{target.name}.old")
        draft.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
