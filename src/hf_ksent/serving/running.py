"""Starting and stopping the server."""

import gc
import json
import logging
import os
import signal
import socket
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import uvicorn
from fastapi import FastAPI

from hf_ksent.analysis.aspects import read_entries
from hf_ksent.analysis.opinions import Analyzer
from hf_ksent.core.errors import KsentError
from hf_ksent.runtime.classifier import load_for_labelling
from hf_ksent.runtime.threads import processors
from hf_ksent.serving.app import create_app
from hf_ksent.serving.limits import Limits
from hf_ksent.serving.metrics import SHARED_FOLDER
from hf_ksent.serving.service import Service

logger = logging.getLogger(__name__)

SETTINGS_VARIABLE = "KSENT_WORKER_SETTINGS"
SHUTDOWN_SECONDS = 60
OBJECTS_BETWEEN_COLLECTIONS = 20_000


class Settings(NamedTuple):
    model: str
    aspects: str | None = None
    api_key: str | None = None


def _app(settings: Settings) -> FastAPI:
    if settings.aspects is not None:
        read_entries(settings.aspects)  # a wrong file fails now, and not at the first request
    analyzer = partial(Analyzer, aspects=settings.aspects)
    name = Path(settings.model).resolve().name if Path(settings.model).is_dir() else settings.model  # not its path
    app = create_app(Service(name, load_for_labelling(settings.model), analyzer, Limits()), settings.api_key)
    # A batch's answer is thousands of small objects, which would set off a search of every object for cycles.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    return app


def worker_app() -> FastAPI:
    """uvicorn starts each of several workers by this name."""
    return _app(Settings(*json.loads(os.environ[SETTINGS_VARIABLE])))


def _free_port(host: str, port: int) -> int:
    """`port`, or any free one for 0."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return probe.getsockname()[1]
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise KsentError(f"Cannot listen on {host}:{port} ({cause}). Choose another `port` or `host`.") from error


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    """Until SIGTERM or Ctrl-C, after which the requests in flight are finished."""
    if settings.api_key is not None and not settings.api_key.strip():
        raise KsentError("The API key is empty. Give `api_key` a value, or leave it out.")
    port = _free_port(host, port)
    app = _app(settings)  # with several workers too: a bad model fails in one line, and any export is made once
    logger.info(f"Serving {settings.model} at http://{f'[{host}]' if ':' in host else host}:{port} (Ctrl+C stops it)")
    run = partial(
        uvicorn.run,
        host=host,
        port=port,
        access_log=False,  # an address may hold a review
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again once it has finished
    if workers == 1:
        run(app)
        return
    del app
    with tempfile.TemporaryDirectory() as counts:
        os.environ |= {SETTINGS_VARIABLE: json.dumps(settings), SHARED_FOLDER: counts}
        os.environ.setdefault("OMP_NUM_THREADS", str(max(processors() // workers, 1)))
        run(f"{__name__}:worker_app", factory=True, workers=workers)
