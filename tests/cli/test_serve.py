import json
import re
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection

import pytest

REVIEW = "정말 재밌어요"


def connect(port):
    for _ in range(600):
        connection = HTTPConnection("127.0.0.1", port, timeout=60)
        try:
            connection.connect()
            return connection
        except ConnectionRefusedError:
            time.sleep(0.1)
    pytest.fail("the server did not start")


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_the_request_in_flight_and_no_review_is_logged(workers):
    code = "import sys; from hf_ksent.cli import main; sys.modules['torch'] = None; main()"
    command = [sys.executable, "-c", code, "serve", "--port", "0", "--workers", str(workers)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            connection = connect(int(re.search(r"http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1]))
            body = json.dumps({"inputs": REVIEW}).encode()
            connection.request("POST", "/predict?text=private", body)
            assert json.load(connection.getresponse())[0]["label"] == "positive"
            connection.request("GET", "/metrics")
            assert b'ksent_requests_total{route="/predict",status="200"} 1.0' in connection.getresponse().read()

            connection.putrequest("POST", "/predict")
            connection.putheader("Content-Length", len(body))
            connection.putheader("Expect", "100-continue")
            connection.endheaders()
            assert b" 100 " in connection.sock.recv(100)  # so it is in flight
            server.terminate()
            time.sleep(1)
            connection.send(body)
            assert json.load(connection.getresponse())[0]["label"] == "positive"
            assert (server.communicate(timeout=60)[0], server.returncode) == ("", 0)
        finally:
            server.terminate()


def test_what_stops_it_from_starting_is_one_line(ksent):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusals = {
            "Address already in use). Choose another --port": ["--port", taken.getsockname()[1]],
            "Did you mean 'ksent-textcnn'": ["--port", 0, "--model", "ksent-textcn"],
            "API key is empty": ["--port", 0, "--api-key", " "],
            "gone.yaml": ["--port", 0, "--aspects", "gone.yaml"],
        }
        for message, args in refusals.items():
            code, _, error = ksent("serve", *args)
            assert (code, error.count("\n")) == (1, 1) and message in error
