"""Fetching a public file once, into the cache."""

import hashlib
import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tqdm.auto import tqdm

from hf_ksent.core.errors import KsentError
from hf_ksent.core.files import staged

TIMEOUT_SECONDS = 60


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(url: str, target: Path, sha256: str | None = None) -> Path:
    """Return `target`, fetching it if it is missing or fails the checksum. A bad download leaves nothing behind."""
    if target.is_file() and sha256 in (None, _sha256(target)):
        return target
    remedy = "Try again, or pass a folder that holds the files with `data`."
    with staged(target) as draft:
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as response, draft.open("wb") as file:
                with tqdm.wrapattr(response, "read", total=response.length, desc=target.name, disable=None) as source:
                    shutil.copyfileobj(source, file)
                if response.length:
                    raise HTTPException("the connection closed early")
        except (OSError, HTTPException) as error:
            raise KsentError(f"Could not download {url} ({error}). {remedy}") from error
        if sha256 not in (None, _sha256(draft)):
            raise KsentError(f"The download of {url} is corrupt: its SHA-256 is not {sha256}. {remedy}")
    return target
