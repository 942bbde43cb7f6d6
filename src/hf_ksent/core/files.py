"""Where caches live, and how a file or folder is written so that nobody ever sees half of it."""

import os
import secrets
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from hf_ksent.core.errors import KsentError

SCRATCH_PREFIX = ".ksent-"
SETTLING_SECONDS = 60  # a scratch folder this young may not have its lock yet


def cache_folder(name: str) -> Path:
    """A folder of the cache: under $KSENT_CACHE, else under ~/.cache/hf_ksent. It may not exist yet."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hf_ksent"
    return Path(os.environ.get("KSENT_CACHE") or default) / name


def _lock(scratch: Path) -> Any:
    """Held while a scratch folder is in use. The system lets go of it when its process dies."""
    from filelock import FileLock  # slow enough to show in `ksent --help`

    return FileLock(scratch / f"{scratch.name}.lock", timeout=0, thread_local=False)


def _remove_abandoned(folder: Path) -> None:
    """What killed runs left behind, which may be customers' rows."""
    for scratch in folder.glob(f"{SCRATCH_PREFIX}{'[0-9a-z_]' * 8}"):
        with suppress(OSError, NotImplementedError):  # it is in use, or someone else's
            drafts = [path for path in scratch.iterdir() if path.name != f"{scratch.name}.lock"]
            is_settled = drafts or time.time() - scratch.stat().st_mtime > SETTLING_SECONDS
            # A folder that was moved aside may be the only copy.
            if is_settled and not scratch.is_symlink() and not any(path.suffix == ".old" for path in drafts):
                with _lock(scratch):
                    pass
                shutil.rmtree(scratch)


@contextmanager
def _exit_on_termination() -> Iterator[None]:
    """By default these signals end Python without running any clean-up."""

    def stop(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ():
            if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, stop))
        yield


def _keep_permissions(target: Path, draft: Path) -> None:
    with suppress(OSError):  # there is no target yet, or the file system has no permissions
        shutil.copymode(target, draft)
        if hasattr(os, "chown"):
            os.chown(draft, -1, target.stat().st_gid)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a scratch path to make a file or a folder at. It replaces `target` if the block ends well."""
    scratch = target.parent / f"{SCRATCH_PREFIX}{secrets.token_hex(4)}"
    with _exit_on_termination(), ExitStack() as stack:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned(target.parent)
            # Not mkdtemp: on Windows a private folder gives its ACL to the file, which keeps it when it is moved out.
            scratch.mkdir(0o777 if os.name == "nt" else 0o700)
        except OSError as error:
            raise KsentError(f"Cannot write to {target.parent} ({error.strerror}). Choose another folder.") from error
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        with suppress(OSError, NotImplementedError):  # a file system without locks, where nothing is removed either
            stack.enter_context(_lock(scratch))
        draft = scratch / target.name
        yield draft
        if draft.is_dir() == target.is_dir():
            _keep_permissions(target, draft)
        if draft.is_dir() and target.is_dir():  # a rename replaces only an empty folder
            target.rename(scratch / f"{target.name}.old")
        draft.replace(target)
