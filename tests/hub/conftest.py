"""A Hub on loopback, which the real huggingface_hub client talks to."""

import base64
import hashlib
import json
import re
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import huggingface_hub.hf_api
import pytest
import transformers.utils.hub
from huggingface_hub import constants
from huggingface_hub.utils import _http

REPO = r"([^/]+/[^/]+)"


class Missing(Exception):
    """A 404, with the Hub's code for what is missing."""


class LoopbackHub(ThreadingHTTPServer):
    token = "hf_dummy_token_for_loopback"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits = {}  # repository: [{path: bytes}], from an empty one
        self.private, self.blobs, self.requests = set(), {}, []
        self.faults = {}  # a pattern of "METHOD path": a status, or "drop" to hang up

    def add(self, repo, files):
        self.commits.setdefault(repo, [{}]).append(files)

    def files(self, repo):
        return self.commits[repo][-1]

    def snapshot(self, repo, revision=None):
        if repo not in self.commits:
            raise Missing("RepoNotFound")
        shas = [hashlib.sha1(f"{repo}{index}".encode()).hexdigest() for index in range(len(self.commits[repo]))]
        sha = shas[-1] if revision in (None, "main") else revision
        if sha not in shas:
            raise Missing("RevisionNotFound")
        return sha, self.commits[repo][shas.index(sha)]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, value, status=200, headers=None):
        body = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def route(self):
        request = f"{self.command} {unquote(urlsplit(self.path).path)}"
        self.server.requests.append(request)
        fault = next((fault for pattern, fault in self.server.faults.items() if re.search(pattern, request)), None)
        size = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(size // 2 if fault == "drop" else size)
        if fault == "drop":
            return None
        if self.command == "POST" and self.headers.get("Authorization") != f"Bearer {self.server.token}":
            fault = 401
        if fault:  # it quotes the token, as a careless proxy might
            return self.reply({"error": f"Refused {self.headers.get('Authorization')}"}, fault)
        routes = {
            "POST /api/repos/create": self.create,
            "POST /api/validate-yaml": lambda: self.reply({}),
            f"POST /api/models/{REPO}/preupload/main": self.preupload,
            f"POST /{REPO}.git/info/lfs/objects/batch": self.batch,
            "PUT /blobs/(.+)": self.put_blob,
            f"POST /api/models/{REPO}/commit/main": self.commit,
            f"GET /api/models/{REPO}(?:/revision/(.+))?": self.info,
            f"GET /api/models/{REPO}/tree/([^/]+)": self.tree,
            f"(?:HEAD|GET) /{REPO}/resolve/([^/]+)/(.+)": self.resolve,
        }
        try:
            for pattern, answer in routes.items():
                if match := re.fullmatch(pattern, request):
                    return answer(*match.groups())
            raise Missing("EntryNotFound")
        except Missing as missing:
            return self.reply({"error": "Not found"}, 404, {"X-Error-Code": str(missing)})

    do_GET = do_HEAD = do_POST = do_PUT = route

    def create(self):
        asked = json.loads(self.body)
        repo = f"{asked['organization']}/{asked['name']}"
        status = 409 if repo in self.server.commits else 200
        if status == 200 and asked.get("visibility") == "private":
            self.server.private.add(repo)
        self.server.commits.setdefault(repo, [{}])
        self.reply({"url": f"{self.server.url}/{repo}"}, status)

    def preupload(self, _):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith((".safetensors", ".bin")) else "regular" for path in paths}
        self.reply({"files": [{"path": path, "uploadMode": modes[path], "shouldIgnore": False} for path in paths]})

    def batch(self, _):
        objects = json.loads(self.body)["objects"]
        for entry in objects:
            entry["actions"] = {"upload": {"href": f"{self.server.url}/blobs/{entry['oid']}"}}
        self.reply({"objects": objects})

    def put_blob(self, _):
        self.server.blobs[hashlib.sha256(self.body).hexdigest()] = self.body
        self.reply({})

    def commit(self, repo):
        head, files = self.server.snapshot(repo)
        files = dict(files)
        for line in self.body.splitlines():
            key, value = json.loads(line).values()
            if key == "header" and value.get("parentCommit", head) != head:
                return self.reply({"error": "The branch has moved"}, 412)
            if key == "deletedFile":
                del files[value["path"]]
            elif key != "header":
                large = key == "lfsFile"
                files[value["path"]] = self.server.blobs[value["oid"]] if large else base64.b64decode(value["content"])
        self.server.add(repo, files)
        sha, _ = self.server.snapshot(repo)
        return self.reply({"commitUrl": f"{self.server.url}/{repo}/commit/{sha}", "commitOid": sha})

    def info(self, repo, revision):
        sha, files = self.server.snapshot(repo, revision)
        siblings = [{"rfilename": path} for path in files]
        self.reply({"id": repo, "sha": sha, "private": repo in self.server.private, "siblings": siblings})

    def tree(self, repo, revision):
        files = self.server.snapshot(repo, revision)[1].items()
        self.reply([{"type": "file", "path": p, "size": len(b), "oid": hashlib.sha1(b).hexdigest()} for p, b in files])

    def resolve(self, repo, revision, path):
        sha, files = self.server.snapshot(repo, revision)
        if path not in files:
            return self.reply({}, 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": sha})
        return self.reply(files[path], 200, {"ETag": hashlib.sha1(files[path]).hexdigest(), "X-Repo-Commit": sha})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The client of this process, pointed at a new loopback Hub and unable to reach anything else."""
    server, lookup = LoopbackHub(), socket.getaddrinfo
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def only_our_server(host, port, *args, **kwargs):
        assert (host, port) == server.server_address, f"A test tried to reach {host}:{port}"
        return lookup(host, port, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", only_our_server)
    for name, value in {"HF_TOKEN": server.token, "NO_PROXY": "*", "no_proxy": "*"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
    settings = {  # what the client read from the environment when it was imported
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_CACHE": str(tmp_path / "hub-cache"),
        "HF_TOKEN_PATH": str(tmp_path / "no-token"),
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    for api in (huggingface_hub.hf_api.api, transformers.utils.hub.hf_api()):
        monkeypatch.setattr(api, "endpoint", server.url)
    monkeypatch.setattr(_http, "time", SimpleNamespace(**{**vars(time), "sleep": lambda _: None}))  # quick retries
    _http.close_session()
    yield server
    _http.close_session()
    server.shutdown()
    server.server_close()
