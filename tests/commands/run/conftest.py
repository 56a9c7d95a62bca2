"""Real interpreters, real child processes, and loopback servers of the tests' own."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from shutil import which
from types import SimpleNamespace

import pytest


def _find_python(minor):
    pyenv = sorted(Path.home().glob(f".pyenv/versions/3.{minor}.*/bin/python"))
    own = [sys.executable] if sys.version_info.minor == minor else []
    for candidate in filter(None, [*own, *pyenv, which(f"python3.{minor}")]):
        if subprocess.run([candidate, "-V"], capture_output=True).returncode == 0:
            return str(candidate)
    pytest.skip(f"no Python 3.{minor}")


@pytest.fixture(scope="session", params=[9, 11, 13])
def any_python(request):
    return _find_python(request.param)


@pytest.fixture(scope="session", params=[12, 13])
def monitoring_python(request):
    return _find_python(request.param)


@pytest.fixture
def serve():
    """Starts a server that answers every GET with this JSON, and gives its URL."""
    servers = []

    def start(answer=None, status=200):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

            def log_message(self, *arguments):
                pass

        servers.append(server := HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


class Watched:
    """The JSON report of one `portlint run`."""

    def __init__(self, outcome):
        assert outcome.out, outcome.err
        self.status, self.text = outcome.status, outcome.out + outcome.err
        report = json.loads(outcome.out)
        self.items = report["errors"] + report["warnings"]
        self.problems = [f"{i['file']}:{i['line']} {i['rule']} {i['value']}" for i in self.items]
        self.remarks = "\n".join(report["projects"][0]["remarks"])
        self.observed = [each["value"] for each in report["projects"][0]["observed"]]


@pytest.fixture
def watch(scratch):
    def run(*command, options=()):
        command = command or (sys.executable, "app.py")
        return Watched(scratch.run("run", "--format", "json", *options, "--", *command))

    return run


@pytest.fixture
def island(scratch, tmp_path, namespaces):
    """Like `watch`, on the network of island.py. `reached` counts its web server's callers."""

    def run(*command, options=()):
        report, log = tmp_path / "run.json", tmp_path / "reached"
        log.write_text("")
        inside = [
            "unshare",
            "-rnm",
            sys.executable,
            Path(__file__).with_name("island.py"),
            tmp_path,
        ]
        portlint = [sys.executable, "-m", "portlint", "run", "--format", "json", "-o", report]
        words = [*inside, *portlint, *options, "--", *command]
        done = subprocess.run(words, capture_output=True, text=True)
        assert report.exists(), done.stderr
        out = report.read_text()
        watched = Watched(SimpleNamespace(status=done.returncode, out=out, err=done.stderr))
        watched.reached, watched.report = len(log.read_text()), report
        return watched

    return run
