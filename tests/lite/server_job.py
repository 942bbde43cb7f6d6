"""The Dockerfile's server, on hf_ksent-lite and the loopback address. scripts/test_lite.sh runs it."""

import json
import re
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

command = [Path(sys.executable).with_name("ksent"), "serve", "--port", "0"]
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
    try:
        connection = HTTPConnection("127.0.0.1", int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1]))
        while connection.sock is None and server.poll() is None:
            time.sleep(0.1)
            with suppress(ConnectionRefusedError):
                connection.connect()
        answers = {}
        for path in ("/predict", "/explain"):
            connection.request("POST", path, json.dumps({"inputs": "정말 재밌어요"}))
            answers[path] = json.load(connection.getresponse())
    finally:
        server.terminate()
assert answers["/predict"][0]["label"] == "positive" and "need torch" in answers["/explain"]["error"], answers
assert server.returncode == 0
print("hf_ksent-lite serves.")
