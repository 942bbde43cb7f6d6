"""Fetching a public file once, into the cache."""

import hashlib
import shutil
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tqdm.auto import tqdm

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged

TIMEOUT_SECONDS = 60
REMEDY = "Try again, or pass a folder that holds the files with `data`."


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(
    url: str, target: Path, checksum: str | None = None, digest: Callable[[Path], str] = _sha256, remedy: str = REMEDY
) -> Path:
    """Return `target`, fetching it if it is missing or fails the checksum. A bad download leaves nothing behind."""
    if target.is_file() and checksum in (None, digest(target)):
        return target
    with staged(target) as draft:
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as response, draft.open("wb") as file:
                with tqdm.wrapattr(response, "read", total=response.length, desc=target.name, disable=None) as source:
                    shutil.copyfileobj(source, file)
                if response.length:
                    raise HTTPException("the connection closed early")
        except (OSError, HTTPException) as error:
            raise KsentError(f"Could not download {url} ({error}). {remedy}") from error
        if checksum not in (None, digest(draft)):
            raise KsentError(f"The download of {url} is corrupt: its checksum is not {checksum}. {remedy}")
    return target
